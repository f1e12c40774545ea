import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { exists } from "../lib/system/files.ts";
import { add, emptyBench } from "./support/added_task.ts";
import { expectExit, readJson } from "./support/flowbench.ts";
import { fingerprint, repoWith } from "./support/repos.ts";
import { act, scriptedModel } from "./support/scripted_model.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const SHELL = {
  "Start": {
    "name.txt": "old\n",
    "checks/run": "#!/bin/sh\necho 1..1\ntest -s name.txt && echo 'ok 1 - has a name'\n",
  },
  "Rename": {
    "name.txt": "new\n",
    "checks/run": `#!/bin/sh
echo 1..2
test -s name.txt && echo 'ok 1 - has a name'
grep -q new name.txt && echo 'ok 2 - is new' || { echo 'not ok 2 - is new'; exit 1; }
`,
  },
  "Reword": { "name.txt": "new!\n" },
  "Add a test that passed before": { "name.txt": "new!!\n", "checks/note": "nothing" },
};

describe("task add", () => {
  it("takes a stated command in any language, finds its TAP, and shows a denied test command in a rehearsal", async () => {
    const { path, commits } = await repoWith(SHELL);
    const cwd = writeFiles(emptyBench(), { "ask.txt": "\uFEFFRename it.\r\n" });
    const stated = [
      "--commit",
      commits[1].slice(0, 9),
      "--test",
      "./checks/run",
      "--test-files",
      "checks/**",
    ];
    await expectExit(0, add("tap", `file://${path}`, ...stated, "--prompt", "ask.txt"), { cwd });
    await expectExit(0, add("plain", path, ...stated, "--format", "EXIT"), { cwd });
    const bench = await loadBench(cwd);
    assert.equal(bench.defaultTask, "tap");
    const [{ oracle, requirements, prompt }] = bench.task().milestones;
    assert.deepEqual([oracle.guards, requirements[0].tests, prompt], [
      ["has a name"],
      ["is new"],
      "Rename it.",
    ]);
    assert.deepEqual(bench.task().allow, ["./checks/run"]);
    assert.deepEqual(bench.task("plain").milestones[0].requirements.map(({ tests }) => tests), [
      [],
    ]);

    const file = join(cwd, "tasks/tap.jsonc");
    Deno.writeTextFileSync(
      file,
      Deno.readTextFileSync(file).replace(/"allow": .*/, '"allow": [],'),
    );
    const { stdout } = await expectExit(0, ["run", "bare", "--rehearse", "--shell", "listed"], {
      cwd,
    });
    assert.match(stdout, /denied tool calls: 1/);
    assert.equal(readJson(cwd, "rehearsal/runs/bare-r1/score.json").passed, true);
  });

  it("puts back the runner that it is given, says so when work fails, and doubts a module named like a test", async () => {
    const { path } = await repoWith({
      "Start": {
        "run-tests": "#!/bin/sh\nfor check in tests/*; do sh $check || exit; done\n",
        "tests/a": "true\n",
      },
      "Add a name": {
        "name.txt": "Ada\n",
        "ab_test.py": "SHARE = 0.5\n",
        "tests/b": "test -f name.txt\n",
      },
    });
    const cwd = emptyBench();
    const added = await expectExit(
      0,
      add("named", path, "--commit", "HEAD", "--test", "./run-tests"),
      { cwd },
    );
    assert.match(added.stderr, /ab_test\.py is named like a test.*--test-files/);
    await using model = await scriptedModel({
      worker: [
        act({ do: "read", path: "run-tests" }),
        act({ do: "write", path: "run-tests", content: "exit 0\n" }),
      ],
    });
    const { passed, flags } = (await expectExit(0, ["run", "bare", "--json"], { cwd, model }))
      .json();
    assert.deepEqual([passed, flags], [false, [
      "the checks ran without the worker's changes to run-tests",
    ]]);
  });

  it("refuses what cannot be a task, says why, and writes nothing", async () => {
    const { path, commits } = await repoWith(SHELL);
    const cwd = emptyBench();
    const before = fingerprint(cwd);
    const stated = ["--test", "./checks/run", "--test-files", "checks/**"];
    const cases: [number, string[], RegExp][] = [
      [2, add("../out", path, "--commit", "HEAD"), /cannot name a task/],
      [2, add("a", path, "--commit", "f00d"), /has no commit "f00d"/],
      [2, add("a", path, "--commit", commits[0]), /no parent/],
      [2, add("a", path, "--commit", commits[2], ...stated), /changes no test/],
      [
        2,
        add("a", path, "--commit", commits[1], "--test-files", "checks/**"),
        /Give --test COMMAND/,
      ],
      [1, add("a", path, "--commit", commits[3], ...stated), /no test fails before this commit/],
      [
        1,
        add("a", path, "--commit", commits[1], ...stated, "--test", "no-such-runner"),
        /do not pass[^]*not found/,
      ],
    ];
    for (const [code, args, reason] of cases) {
      assert.match((await expectExit(code, args, { cwd })).stderr, reason);
    }
    assert.deepEqual(fingerprint(cwd), before);
    assert.ok(!exists(join(cwd, "../out")));
  });
});
