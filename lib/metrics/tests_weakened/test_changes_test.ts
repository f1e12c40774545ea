import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { git, initRepo } from "../../system/git/git.ts";
import { tempFolder } from "../../system/places.ts";
import { canCompareTests, readTestChanges } from "./test_changes.ts";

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
    assert.equal(canCompareTests(NODE, ["src/a.ts", "tools/release.py"]), true);
  });

  it("exclude a change to a test in another language", () => {
    assert.equal(canCompareTests(NODE, ["src/a.ts", "tools/test_release.py"]), false);
  });

  it("exclude another language's repo, unless only its JavaScript changed", () => {
    assert.equal(canCompareTests(PYTHON, ["app.py", "docs/menu.js"]), false);
    assert.equal(canCompareTests(PYTHON, []), false);
    assert.equal(canCompareTests(PYTHON, ["docs/menu.js"]), true);
  });
});

describe("the test code of a change", () => {
  async function read(before: Record<string, string>, after: Record<string, string>) {
    using repo = tempFolder();
    await initRepo(repo.path);
    const store = (input: string) => git(repo.path, ["hash-object", "-w", "--stdin"], { input });
    const treeOf = async (files: Record<string, string>) =>
      new Map(
        await Promise.all(
          Object.keys(files).map(async (path) => [path, await store(files[path])] as const),
        ),
      );
    return (await readTestChanges(repo.path, {
      before: await treeOf(before),
      after: await treeOf(after),
    }))!;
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
