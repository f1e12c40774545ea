import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { treesAfter } from "../../tests/support/repos.ts";
import { dependencyKey } from "./dependency_key.ts";

describe("what decides an install", () => {
  it("is its packages, its install scripts and the files that those name", async () => {
    const scripts = { test: "jest", prepare: "tsc src.ts", postinstall: "node ./patch.js" };
    const manifest = (more) => ({ "package.json": { scripts: { ...scripts, ...more } } });
    const trees = await treesAfter(
      { ...manifest({}), "patch.js": "", "src.ts": "" },
      { ...manifest({ test: "mocha" }), "src.ts": "edited" },
      { "patch.js": "edited" },
      manifest({ prepare: "rm -r node_modules/jest" }),
    );
    const setup = { command: "npm install", files: ["package.json"], folders: ["node_modules"] };
    const keys = await Promise.all(trees.map((tree) => dependencyKey(setup, tree)));
    assert.deepEqual(keys.map((key) => keys.indexOf(key)), [0, 0, 2, 3]);
  });
});
