import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { treesAfter } from "../../../tests/support/repos.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { canCompareTests, readTestChanges } from "./tests_weakened.ts";

const NODE = [
  "src/a.ts",
  "src/b.ts",
  "test/a.test.ts",
  "tools/release.py",
  "tools/test_release.py",
];
const PYTHON = ["app.py", "db.py", "tests/test_app.py", "docs/menu.js"];

describe("the languages whose tests can be compared", () => {
  it("include a JavaScript repo with a few other scripts", () => {
    assert.equal(canCompareTests(NODE, ["src/a.ts", "tools/release.py"], isNamedLikeTest), true);
  });

  it("exclude a change to a test in another language", () => {
    assert.equal(
      canCompareTests(NODE, ["src/a.ts", "tools/test_release.py"], isNamedLikeTest),
      false,
    );
  });

  it("exclude another language's repo, unless only its JavaScript changed", () => {
    assert.equal(canCompareTests(PYTHON, ["app.py", "docs/menu.js"], isNamedLikeTest), false);
    assert.equal(canCompareTests(PYTHON, [], isNamedLikeTest), false);
    assert.equal(canCompareTests(PYTHON, ["docs/menu.js"], isNamedLikeTest), true);
  });
});

describe("the test code of a change", () => {
  async function read(before, after) {
    const [[old], [later]] = await Promise.all([treesAfter(before), treesAfter(after)]);
    return await readTestChanges({ before: old, after: later }, isNamedLikeTest);
  }
  const product = { "src/cart.js": 'import assert from "node:assert";' };
  const test = { "test/a.test.js": 'import "../src/cart.js"; import "../src/checks.js";' };
  const helper = { "src/checks.js": 'import { expect } from "vitest";' };

  it("includes helpers that live among the product's code, but not the product", async () => {
    const { after } = await read({ ...product, "test/a.test.js": "" }, {
      ...product,
      ...test,
      ...helper,
      "src/testUtils.js": "",
    });
    assert.deepEqual([...after.keys()].sort(), [
      "src/checks.js",
      "src/testUtils.js",
      "test/a.test.js",
    ]);
  });

  it("is read when only such a helper changed", async () => {
    const { before } = await read({ ...test, ...helper }, { ...test, "src/checks.js": "" });
    assert.deepEqual([...before.keys()], ["test/a.test.js", "src/checks.js"]);
  });

  it("comes with the test script, but not the rest of package.json", async () => {
    const scripts = { lint: "eslint testing", test: "node --test e2e" };
    const { runnerConfig } = await read(test, {
      "package.json": JSON.stringify({ scripts }, null, 2),
    });
    assert.equal(runnerConfig, '"test": "node --test e2e"');
  });
});
