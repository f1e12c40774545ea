import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { git, tryGit } from "../../lib/system/git/git.ts";
import { add, emptyBench } from "../support/added_task.ts";
import { expectExit } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { fingerprint, repoWith } from "../support/repos.ts";
import { act, scriptedModel } from "../support/scripted_model.ts";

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
        "pytest.ini": "[pytest]\naddopts = --deselect tests/test_slugs.py\n",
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
});
