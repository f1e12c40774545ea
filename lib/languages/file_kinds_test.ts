import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { isShippedScript } from "./file_kinds.ts";

describe("shipped scripts", () => {
  it("include vendor/ inside a source folder, but no dependencies", () => {
    const shipped = ["src/a.js", "src/vendor/a.js", "packages/api/src/x/vendor/a.ts"];
    assert.deepEqual([...shipped, "vendor/a.js"].filter(isShippedScript), shipped);
  });
});
