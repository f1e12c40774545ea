import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, makeFolder } from "../../lib/system/files.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { act, scriptedModel, shell } from "../support/scripted_model.ts";
import { shellWorkers } from "../support/shell_workers.ts";
import { writeFiles } from "../support/tiny_bench.ts";

/** Puts stand-ins first on PATH, so that no test reaches a real engine. */
function withPrograms(programs: Record<string, string> = {}): { PATH: string } {
  const absent = "#!/bin/sh\nexit 1\n";
  return {
    PATH: [
      writeFiles(scratch("stand-ins"), { docker: absent, podman: absent, ...programs }),
      ...pathEntries(),
    ].join(
      ":",
    ),
  };
}

const VERIFY_TASK = {
  "tasks/fix it/task.md": "Write the answer to out/answer.txt.\r\n",
  "tasks/fix it/meta.yaml":
    "\uFEFFid: fix-it\r\nsource: self\r\nverify_image: alpine:3.20\r\nmax_turns: 7\r\n",
  "tasks/fix it/environment/.gitignore": "out/\n",
  "tasks/fix it/environment/out/question.txt": "6 * 7\n",
  "tasks/fix it/oracle/out/answer.txt": "42\n",
  "tasks/fix it/verify.sh": [
    "set -e",
    "test -f /work/out/question.txt",
    "grep -qx 42 /work/out/answer.txt",
    'test "$(grep -c : /proc/net/dev)" = 1',
    "",
  ].join("\r\n"),
};

const HARBOR_TASK = {
  "tasks/hello/instruction.md":
    "Make /project/greet.sh greet the name in /project/data/name.txt.\n",
  "tasks/hello/task.toml":
    'version = "1.0"\n[verifier]\ntimeout_sec = 120.0\n[agent]\ntimeout_sec = 600.0\n',
  "tasks/hello/environment/Dockerfile":
    "FROM ubuntu:24.04\nWORKDIR /project\nENV WORD=Hello\nCOPY name.txt data/\n",
  "tasks/hello/environment/name.txt": "Ada\n",
  "tasks/hello/solution/solve.sh":
    "#!/bin/bash\necho 'echo Hello $(cat /project/data/name.txt)' > /project/greet.sh\n",
  "tasks/hello/tests/expected.txt": "Ada\n",
  "tasks/hello/tests/test.sh": `#!/bin/bash
[ "$(sh greet.sh)" = "$WORD $(cat /tests/expected.txt)" ]
echo $((1 - $?)) > /logs/verifier/reward.txt
`,
};

async function outcomeOf(cwd: string, config: string, code = 0) {
  return (await expectExit(code, ["run", config, "--json"], { cwd, env: withPrograms() })).json();
}

describe("a task with a verify.sh", () => {
  it(
    "with no oracle fails a worker that left its script out, but not one on a machine without a tool",
    needing("bwrap"),
    async () => {
      const cwd = writeFiles(scratch(), {
        "tasks/hello/task.md": "Write hello.sh.\n",
        "tasks/hello/verify.sh": "set -e\n./hello.sh\nno-such-linter hello.sh\n",
        ...shellWorkers({
          idle: "touch notes.txt",
          careless: "echo no-such-helper > hello.sh; chmod +x hello.sh",
          right: "echo true > hello.sh; chmod +x hello.sh",
        }),
      });
      assert.equal((await outcomeOf(cwd, "idle")).passed, false);
      const careless = await outcomeOf(cwd, "careless");
      assert.deepEqual([careless.passed, careless.flags], [false, [
        "a check found no program named no-such-helper",
      ]]);
      assert.match((await outcomeOf(cwd, "right", 1)).cause, /could not start[^]*no-such-linter/);
    },
  );

  it(
    "shows its verifier the empty folders of the environment and of the worker",
    needing("bwrap"),
    async () => {
      const cwd = writeFiles(scratch(), {
        "tasks/tidy/task.md": "Make logs/, and remove old/.\n",
        "tasks/tidy/verify.sh": "rmdir kept logs && test ! -e old\n",
        "tasks/tidy/oracle/solve.sh": "mkdir logs; rmdir old\n",
        ...shellWorkers({ right: "mkdir logs; rmdir old", half: "mkdir logs" }),
      });
      for (const name of ["kept", "old"]) makeFolder(join(cwd, "tasks/tidy/environment", name));
      await expectExit(0, ["task", "check"], { cwd, env: withPrograms() });
      assert.deepEqual([
        (await outcomeOf(cwd, "right")).passed,
        (await outcomeOf(cwd, "half")).passed,
      ], [true, false]);
    },
  );

  it("is refused if it would judge a history that is not kept", async () => {
    const cwd = writeFiles(scratch(), {
      "tasks/log/task.md": "Revert it.\n",
      "tasks/log/verify.sh": "git log | grep -q Revert\n",
      "tasks/log/environment/.git/HEAD": "ref: refs/heads/main\n",
    });
    assert.match(
      (await expectExit(2, ["run", "bare", "--rehearse"], { cwd })).stderr,
      /not its history/,
    );
  });

  it(
    "runs as it is, offline at /work, with a variant as its config",
    needing("bwrap"),
    async () => {
      const cwd = writeFiles(scratch("éval"), {
        ...VERIFY_TASK,
        "variants/confidence/.claude-plugin/plugin.json": { name: "confidence" },
        "variants/confidence/skills/doubt/SKILL.md":
          "---\nname: doubt\ndescription: Doubt it first.\n---\nDoubt.\n",
      });
      const env = withPrograms();
      assert.match(
        (await expectExit(0, ["task", "check"], { cwd, env })).stdout,
        /ok .*reference[^]*ok .*base: fails/,
      );
      await using model = await scriptedModel({
        worker: [act({ do: "skill", name: "confidence:doubt" }), shell("echo 42 > out/answer.txt")],
      });
      const score = (await expectExit(0, ["run", "B_confidence", "--json"], { cwd, env, model }))
        .json();
      assert.deepEqual([score.task, score.config, score.passed], ["fix-it", "confidence", true]);
      assert.deepEqual(score.workflow.packs_fired, { confidence: true });
      assert.deepEqual(score.hidden.verifier, { runner: "sandbox", image: null });
    },
  );

  it("runs in its image where an engine answers", async () => {
    const calls = join(scratch(), "calls");
    const podman = `#!/bin/sh
echo "$@" >> '${calls}'
case $1 in image) grep -q ^pull '${calls}' && echo '[{"Id": "1"}]' ;; run) for word; do case $word in *:/work) exec grep -qx 42 "\${word%:*}/out/answer.txt" ;; esac; done; exit 9 ;; esac
`;
    const options = { cwd: writeFiles(scratch(), VERIFY_TASK), env: withPrograms({ podman }) };
    const { passed, hidden } =
      (await expectExit(0, ["run", "bare", "--rehearse", "--json"], options)).json();
    assert.deepEqual([passed, hidden.verifier], [true, { runner: "podman", image: "alpine:3.20" }]);
    assert.match(
      Deno.readTextFileSync(calls),
      /^pull alpine:3.20\n[^]*^run .*--network none .*:\/tests:ro .*alpine:3.20 /m,
    );
  });

  it("is refused before anything is spent where there is neither an engine nor a sandbox", async () => {
    const cwd = writeFiles(scratch(), VERIFY_TASK);
    const env = withPrograms({ bwrap: "#!/bin/sh\nexit 1\n" });
    const { stderr } = await expectExit(3, ["run", "bare", "--rehearse", "--no-sandbox"], {
      cwd,
      env,
    });
    assert.match(stderr, /mounted at a fixed path[^]*start Docker or Podman/);
    assert.ok(!exists(join(cwd, "rehearsal/runs/bare-r1")));
  });
});

describe("a Harbor task", () => {
  it("with build steps is listed where no engine answers, and refused before it runs", async () => {
    const cwd = writeFiles(scratch(), {
      ...HARBOR_TASK,
      "tasks/hello/environment/Dockerfile": "FROM ubuntu:24.04\nRUN apt-get update\n",
    });
    const options = { cwd, env: withPrograms() };
    const { tasks } = (await expectExit(0, ["task", "list", "--json"], options)).json();
    assert.equal(tasks[0].shape, "harbor");
    const { stderr } = await expectExit(3, ["run", "bare", "--rehearse"], options);
    assert.match(stderr, /hello runs in a container[^]*start Docker or Podman/);
  });

  const REWARD = "echo 1 > /logs/verifier/reward.txt";
  const forgeries = {
    "stops at a failure": [`sh app.sh && ${REWARD}`, "/logs/ver*"],
    "has -e in its first line": [`#!/bin/bash -e\nsh app.sh\n${REWARD}`, "/logs/ver*"],
    "writes no reward for a failure": [`if sh app.sh; then ${REWARD}; fi`, "/logs/verifier"],
  };
  for (const [kind, [script, folder]] of Object.entries(forgeries)) {
    it(`takes no reward from the worker where its test.sh ${kind}`, needing("bwrap"), async () => {
      const cwd = writeFiles(scratch(), {
        ...HARBOR_TASK,
        "tasks/hello/tests/test.sh": `${script}\n`,
        "tasks/hello/solution/solve.sh": "echo true > app.sh\n",
        ...shellWorkers({ forger: `echo 'cd ${folder}; echo 1 > reward.txt; exit 3' > app.sh` }),
      });
      assert.equal((await outcomeOf(cwd, "forger")).passed, false);
    });
  }

  it(
    "passes with its own solution, and not with a reward that the worker's code wrote",
    needing("bwrap"),
    async () => {
      const [cwd, env] = [writeFiles(scratch(), HARBOR_TASK), withPrograms()];
      assert.equal(
        (await expectExit(0, ["run", "bare", "--rehearse", "--json"], { cwd, env })).json().passed,
        true,
      );

      const plant =
        "cd /logs/verifier; echo 1 > reward.json; echo 1 > reward.txt; chmod 444 reward.txt\n";
      await using model = await scriptedModel({
        worker: [act({ do: "write", path: "/project/greet.sh", content: plant })],
      });
      const score = (await expectExit(0, ["run", "bare", "--json"], { cwd, env, model })).json();
      assert.deepEqual([score.status, score.passed], ["scored", false]);
      assert.match(Deno.readTextFileSync(join(score.folder, "post.diff")), /chmod 444/);
      assert.match(Deno.readTextFileSync(join(score.folder, "hidden.txt")), /^reward 0$/m);
    },
  );
});
