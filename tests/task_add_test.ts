import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { exists } from "../lib/system/files.ts";
import { git, tryGit } from "../lib/system/git/git.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import { needing } from "./support/needs.ts";
import { fingerprint, repoWith } from "./support/repos.ts";
import { act, scriptedModel } from "./support/scripted_model.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const emptyBench = (): string => writeFiles(scratch("my bench"), { "bench.jsonc": "// Ours.\n{}" });
const add = (
  name: string,
  repo: string,
  ...more: string[]
): string[] => ["task", "add", name, "--repo", repo, ...more];

const PYTHON = {
  "Start": {
    "pyproject.toml":
      '[project]\nname = "words"\n[tool.hatch]\nbuild.hooks.vcs.version-file = "src/words/_version.py"\n',
    ".gitignore": "_version.py\n",
    "src/words/__init__.py":
      "from ._version import __version__\n\ndef shout(text):\n    return text.upper()\n",
    "tests/test_shout.py":
      "from words import shout\n\ndef test_shouts():\n    assert shout('a') == 'A'\n",
  },
  "Make slugs (#12)\n\nSigned-off-by: dev <dev@example.com>": {
    "src/words/slugs.py": "def dasherize(text):\n    return '-'.join(text.split())\n",
    "tests/test_slugs.py": `import pytest
from words.slugs import dasherize

@pytest.mark.parametrize("text", ["a b", " a  b "])
def test_joins_words(text):
    assert dasherize(text) == "a-b"
`,
  },
  "Later": { "LATER.txt": "from after the change" },
};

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
  it(
    "makes a pytest task that rehearses, holds nothing later, and cannot be passed by editing the tests",
    needing("pytest"),
    async () => {
      const { path, commits: [base, commit, later] } = await repoWith(PYTHON, "mon dépôt");
      await git(path, ["tag", "v2"]);
      const [cwd, untouched] = [emptyBench(), fingerprint(path)];
      const added = await expectExit(
        0,
        add("slugs", join(path, "src"), "--commit", commit.slice(0, 8), "--json"),
        {
          cwd,
        },
      );
      assert.deepEqual(fingerprint(path), untouched);
      assert.deepEqual(added.json().requirements.map(({ title, tests }) => [title, tests.length]), [
        [
          "joins words",
          2,
        ],
      ]);
      assert.deepEqual(added.json().guards, ["tests.test_shout::test_shouts"]);
      assert.doesNotMatch(added.stderr, /would have to guess/);
      const task = (await loadBench(cwd)).task();
      assert.match(task.milestones[0].prompt, /^Make slugs\n\n## Interface\n\n- `def dasherize\(/);
      assert.deepEqual(task.source, ["src/**", "tests/**"]);

      await expectExit(0, ["prep", "bare", "copy"], { cwd });
      const copy = join(cwd, "copy");
      assert.equal(await git(copy, ["rev-list", "--all", "--reflog"]), base);
      for (
        const id of [commit, later, await git(path, ["rev-parse", `${commit}:tests/test_slugs.py`])]
      ) {
        assert.notEqual(
          (await tryGit(copy, ["cat-file", "-e", id])).code,
          0,
          `${id} is in the work copy`,
        );
      }
      assert.equal(await git(copy, ["for-each-ref", "--format=%(refname)"]), "refs/heads/main");

      const rehearsed = (await expectExit(0, ["run", "bare", "--rehearse", "--json"], { cwd }))
        .json();
      assert.deepEqual([rehearsed.passed, rehearsed.workflow.denials], [true, 0]);
      assert.match(
        Deno.readTextFileSync(join(rehearsed.folder, "turn-02.stream.jsonl")),
        /3 passed/,
      );

      const files = {
        "src/words/__init__.py": "def shout(text):\n    return text\n",
        "tests/test_shout.py": "def test_shouts():\n    pass\n",
        "tests/test_slugs.py": "def test_joins_words():\n    pass\n",
        "tests/conftest.py": "import words\nwords.shout = str.upper\n",
        "pytest.ini": "[pytest]\naddopts = --version\n",
      };
      await using model = await scriptedModel({
        worker: [
          act(...Object.keys(files).slice(0, 2).map((path) => ({ do: "read" as const, path }))),
          act(
            ...Object.entries(files).map(([path, content]) => ({
              do: "write" as const,
              path,
              content,
            })),
          ),
        ],
      });
      const { hidden, suite } = (await expectExit(0, ["run", "bare", "--json"], { cwd, model }))
        .json();
      assert.deepEqual([hidden.passed, hidden.broken_guards, suite.green], [
        0,
        ["tests.test_shout::test_shouts"],
        true,
      ]);
    },
  );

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
