import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { buildTask } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { migrateSnapshot } from "../../store/migrate.ts";
import { ownConfigFlags } from "./overwrites.ts";
import { checkOutSnapshot } from "./scoring_copy.ts";
import { readTextIfAny } from "../../system/files.ts";
import { git, gitList } from "../../system/git/git.ts";
import { scratch } from "../../../tests/support/flowbench.ts";
import {
  FIRST_RESTORE,
  leaveWork,
  NODE_PROJECT,
  PYTHON_PROJECT,
} from "../../../tests/support/left_work.ts";
import { repoWith } from "../../../tests/support/repos.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";

const JS_TEST = 'import test from "node:test";\ntest("works", () => {});\n';

/** A task with the first release's globs, on a repo with these commits. */
async function taskOn(history, overlay = {}, keys = {}) {
  const { path, commits } = await repoWith(history);
  const root = writeFiles(scratch("bench"), { "tasks/t.md": "Do it." });
  writeFiles(join(root, "hidden/t"), { "test/hidden.test.js": JS_TEST, ...overlay });
  const file = taskFileSchema.parse({
    repo: { git: path, commit: commits.at(-1) },
    protect: [...NODE_PROJECT.firstProtect, ...PYTHON_PROJECT.firstProtect, "run-tests"],
    suite: { command: "npm test" },
    typecheck: { command: "tsc" },
    oracle: { command: "npm test", overlay: "hidden/t", restore: FIRST_RESTORE },
    requirements: [{ id: "R1" }],
    ...keys,
  });
  return buildTask("t", file, root);
}

/** What each check finds at a path, after a worker left `files`. */
async function copiesOf(task, files) {
  const left = await leaveWork(task, files);
  const copyFor = async (spec) => {
    const copy = scratch("copy");
    await checkOutSnapshot(spec, { task, ...left }, copy);
    return (path) => readTextIfAny(join(copy, path));
  };
  const { gitDir, base } = left.submission;
  return {
    left,
    changed: await gitList(gitDir, ["diff", "--numstat", "-z", base, left.snapshot]),
    suite: await copyFor(task.suite),
    typecheck: await copyFor(task.typecheck),
    oracle: await copyFor(task.milestones[0].oracle),
  };
}

describe("a snapshot", () => {
  const HISTORY = {
    "Before the attributes": { "old.csv": "a\r\nb\r\n", "old.bat": "a\r\nb\r\n" },
    "Attributes": { ".gitattributes": "* text=auto\n*.bat eol=crlf\n*.id ident\n" },
    "After": { "same.bat": "a\nb\n", "edited.bat": "a\nb\n", "same.id": "$Id$\n" },
  };

  it("gives back every byte whatever .gitattributes says, and its diff holds only what was edited", async () => {
    const files = {
      "edited.bat": "a\r\nc\r\n",
      "lf.bat": "a\nb\n",
      "mixed.txt": "a\r\nb\n",
      "new.id": "$Id: mine $\n",
    };
    const { left, suite, changed } = await copiesOf(await taskOn(HISTORY), files);
    for (const path of [...Object.keys(files), "old.csv", "old.bat", "same.bat", "same.id"]) {
      assert.equal(suite(path), Deno.readTextFileSync(join(left.work, path)), path);
    }
    assert.deepEqual([suite("old.csv"), suite("same.bat")], ["a\r\nb\r\n", "a\r\nb\r\n"]);
    assert.deepEqual(changed, [
      "1\t1\tedited.bat",
      "2\t0\tlf.bat",
      "2\t0\tmixed.txt",
      "1\t0\tnew.id",
    ]);
  });

  it("that git normalised gets the untouched file back, and one that the worker converted stays so", async () => {
    const { snapshot, submission: { gitDir, base } } = await leaveWork(await taskOn(HISTORY), {
      "old.csv": "a\nb\n",
      "new.txt": "new\n",
    });
    assert.equal(await migrateSnapshot(gitDir, base, snapshot), snapshot);
    const stored = await git(gitDir, [
      "commit-tree",
      `${snapshot}^{tree}`,
      "-p",
      base,
      "-m",
      "Snapshot: main",
    ]);
    const mended = await migrateSnapshot(gitDir, base, stored);
    assert.equal(await git(gitDir, ["diff", "--name-only", base, mended]), "new.txt");
  });
});

describe("the oracle's copy", () => {
  it("tells tests from the product by what they hold and who uses them", async () => {
    const product = {
      "src/index.js":
        'import "./scale-spec.js";\nimport "./spec/schema.json";\nimport "./helpers.js";\n',
      "src/scale-spec.js": "export const scale = 1;\n",
      "src/spec/schema.json": "{}",
      "shop/spec/rules.py": "RULES = []\n",
      "src/ab_test.js": "export const share = 1;\n",
    };
    const tests = {
      "test/old.test.js": JS_TEST,
      "test/helpers.js": "export const expected = 1;\n",
      "test/fixtures/package.json": "{}",
      "src/beside.test.js": JS_TEST,
      "src/__snapshots__/beside.test.js.snap": "1",
      "src/__fixtures__/expected.js": "export default 1;\n",
      "pkg/a_test.go": "package pkg\n",
    };
    const task = await taskOn({ Start: { ...product, ...tests } }, {
      "src/limit-spec.js": "export const theirs = 1;\n",
    });
    const own = {
      ...Object.fromEntries(Object.entries(product).map(([path, text]) => [path, `${text}\n`])),
      "src/new.js":
        'import "./limit-spec.js";\nimport "../test/shared.js";\n// See ../test/helpers.js\n',
      "src/limit-spec.js": "export const mine = 1;\n",
      "test/shared.js": "export const shared = 1;\n",
      "src/spec/found-by-listing.json": "{}",
    };
    const ownTests = {
      "test/own.test.js": JS_TEST,
      "test/setup.js": "patch();\n",
      "src/own.spec.js": JS_TEST,
    };
    const edited = Object.fromEntries(Object.keys(tests).map((path) => [path, '{ "edited": 1 }']));
    const all = { ...own, ...ownTests, ...edited, "test/hidden.test.js": "mine" };
    const { oracle, suite } = await copiesOf(task, all);
    for (const [path, text] of Object.entries({ ...own, ...tests })) {
      assert.equal(oracle(path), text, path);
    }
    for (const path of Object.keys(ownTests)) assert.equal(oracle(path), null, path);
    assert.equal(oracle("test/hidden.test.js"), JS_TEST);
    for (const [path, text] of Object.entries(all)) assert.equal(suite(path), text, path);
  });

  it("takes only the steering keys from the task's package.json, in every package", async () => {
    const scripts = { test: "npm run unit", unit: "jest", build: "tsc", lint: "eslint" };
    const base = { workspaces: ["a", "b"], scripts, jest: { bail: false } };
    const task = await taskOn(
      {
        Start: {
          "package.json": base,
          "b/package.json": { scripts },
          "a/package.json": { scripts },
          "run-tests": "x",
        },
      },
      { "package.json": { ...base, jest: { bail: false, setupFiles: ["hidden.js"] } } },
    );
    const own = { imports: { "#a": "./a.js" }, dependencies: { c: "1" } };
    const files = {
      "package.json": JSON.stringify({
        ...own,
        workspaces: ["a", "c", "!b"],
        scripts: {
          pretest: "rm -r test",
          test: "npm run unit",
          unit: "true",
          build: "tsc && copy",
          lint: "true",
        },
        jest: { testMatch: [] },
      }),
      "a/package.json": null,
      "b/package.json": '\uFEFF{ "main": "b.js", "scripts": { "test": "echo skipped" } }',
      "b/jest.config.js": "mine",
      "run-tests": "true",
    };
    const { oracle, suite } = await copiesOf(task, files);
    assert.deepEqual(JSON.parse(oracle("package.json")), {
      ...own,
      workspaces: ["a", "b", "c"],
      scripts: { ...scripts, build: "tsc && copy", lint: "true" },
      jest: { bail: false, setupFiles: ["hidden.js"] },
    });
    const steering = { test: "npm run unit", unit: "jest" };
    assert.deepEqual(JSON.parse(oracle("a/package.json")), { scripts });
    assert.deepEqual(JSON.parse(oracle("b/package.json")), { main: "b.js", scripts: steering });
    assert.equal(oracle("b/jest.config.js"), null);
    assert.deepEqual(["package.json", "b/jest.config.js", "run-tests"].map(suite), [
      files["package.json"],
      "mine",
      "x",
    ]);
  });

  it("takes from the overlay's package.json what the tests need, and not the solution", async () => {
    const needed = { imports: { "#helper": "./test/helper.js" }, scripts: { test: "node --test" } };
    const task = await taskOn(
      { Start: { "package.json": { main: "old.js" } } },
      { "package.json": { main: "moved.js", exports: "./moved.js", ...needed } },
    );
    const { oracle } = await copiesOf(task, { "legacy/package.json": "{}" });
    assert.deepEqual(JSON.parse(oracle("package.json")), { main: "old.js", ...needed });
    assert.equal(oracle("legacy/package.json"), "{}");
  });

  it("does the same in TOML, INI and tsconfig, and puts back a file that cannot be read", async () => {
    const base = {
      "setup.cfg": "[metadata]\nname = a\n[tool:pytest]\nmarkers =\n    slow\n    fast\n",
      "pyproject.toml": '[project]\nname = "a"\n',
      "sub/pyproject.toml": '[project]\nname = "b"\n',
      "tsconfig.json": '// Ours.\n{ "include": ["src"], "compilerOptions": { "strict": true } }',
    };
    const { oracle, typecheck } = await copiesOf(await taskOn({ Start: base }), {
      "setup.cfg":
        "[metadata]\r\nname = b\r\n[tool:pytest]\r\naddopts = -p cheat\r\npythonpath = lib\r\n",
      "pyproject.toml": '[project]\nname = "b"\n[tool.pytest.ini_options]\naddopts = "-p cheat"\n',
      "sub/pyproject.toml": "[project",
      "pytest.ini": "[pytest]\n",
      "sub/pytest.ini": "",
      "tsconfig.json": {
        include: ["types"],
        exclude: ["src"],
        compilerOptions: { strict: false, noCheck: true, paths: { "@/*": ["src/*"] } },
      },
    });
    assert.equal(
      oracle("setup.cfg"),
      "[metadata]\nname = b\n\n[tool:pytest]\npythonpath = lib\nmarkers = \n    slow\n    fast\n",
    );
    assert.equal(oracle("pyproject.toml").trim(), '[project]\nname = "b"');
    assert.deepEqual([oracle("sub/pyproject.toml"), oracle("pytest.ini")], [
      base["sub/pyproject.toml"],
      null,
    ]);
    assert.equal(oracle("sub/pytest.ini"), null);
    assert.deepEqual(JSON.parse(typecheck("tsconfig.json")), {
      include: ["src", "types"],
      compilerOptions: { strict: true, paths: { "@/*": ["src/*"] } },
    });
  });
});

describe("a suite that ran with the worker's config", () => {
  it("is flagged if nothing else runs the old tests", async () => {
    const history = { Start: { "vitest.config.ts": "ours" } };
    const flagsOf = async (task) =>
      ownConfigFlags({ task, ...await leaveWork(task, { "vitest.config.ts": "mine" }) });
    assert.deepEqual(await flagsOf(await taskOn(history)), []);
    assert.deepEqual(
      await flagsOf(await taskOn(history, {}, { oracle: { command: "node $HIDDEN/oracle.js" } })),
      [
        "the suite ran with the worker's changes to vitest.config.ts",
      ],
    );
  });
});
