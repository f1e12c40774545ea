import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { isBuild } from "./test_script.ts";

describe("a step of a test script", () => {
  it("is a build wherever the script's name has the word", () => {
    const builds = ["npm run build", "npm run app:build", "pnpm --filter ui compile", "tsc -b"];
    assert.deepEqual(builds.filter(isBuild), builds);
    assert.deepEqual(["npm run rebuilder", "npm test", "node build.js"].filter(isBuild), []);
  });
});
