import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { treesAfter } from "../../tests/support/repos.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { folderTree } from "../system/git/tree.ts";
import { TestFiles, testsInWork, USUAL_TESTS } from "./test_files.ts";

const PYTEST = "def test_it():\n    assert True\n";

const PROJECT = {
  "src/app.py": 'from click.testing import runner\nrender("templates/test_email.html")\n',
  "src/app.js": 'import "./spec/rules.js";\n',
  "tests/test_app.py": PYTEST,
  "package.json": "{}",
};

const TESTS = {
  "conftest.py": "",
  "testdata/gen.go": "package main\n",
  "src/__mocks__/db.ts": "",
  "src/testUtils.js": "",
  "src/cart.spec.js": 'it("adds", () => {});\n',
  "tests/data/cart.json": "{}",
  "spec/cart_spec.rb": "",
};

const SOURCE = {
  "src/click/testing/runner.py": "import pytest\n",
  "src/templates/test_email.html": "<p>Hello</p>\n",
  "src/spec/rules.js": "export const rules = [];\n",
  "package.json": '{ "type": "module" }',
};

const [base, result] = await treesAfter(PROJECT, { ...TESTS, ...SOURCE, "checks/a.js": "" });
const PATHS = Object.keys({ ...TESTS, ...SOURCE });

function taskWith(oracle, hidden = {}) {
  return { root: writeFiles(scratch(), hidden), milestones: [{ oracle }] };
}

describe("whether a file is a test", () => {
  it("has one answer for mining and for the metrics", async () => {
    const mining = { base, result, overlay: folderTree(), isShipped: true, globs: USUAL_TESTS };
    const mined = taskWith({ restore: [...USUAL_TESTS, "package.json"] });
    const answers = [
      await new TestFiles(mining).sortChanged(),
      await testsInWork(mined, { base, result }),
      await testsInWork(taskWith({}), { base, result }),
    ];
    for (const isTest of answers) assert.deepEqual(PATHS.filter(isTest), Object.keys(TESTS));
  });

  it("starts from the folders and the hidden files that the task records", async () => {
    const isTestIn = async (task) => (await testsInWork(task, { base, result }))("checks/a.js");
    const tasks = [
      taskWith({}),
      taskWith({ restore: ["checks/**"] }),
      taskWith({ overlay: "hidden" }, { "hidden/checks/a.js": "" }),
    ];
    assert.deepEqual(await Promise.all(tasks.map(isTestIn)), [false, true, true]);
  });

  it("takes more than a name before scoring undoes a worker's file", async () => {
    const files = new TestFiles({ base, result, overlay: folderTree(), globs: USUAL_TESTS });
    const sure = [];
    for (const path of PATHS) if (await files.isSurelyTest(path)) sure.push(path);
    assert.deepEqual(sure, [
      "testdata/gen.go",
      "src/__mocks__/db.ts",
      "src/cart.spec.js",
      "tests/data/cart.json",
    ]);
  });
});
