import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { isShippedScript } from "./file_kinds.ts";

describe("shipped scripts", () => {
  it("include specs/ and vendor/ inside a source folder, but no tests or dependencies", () => {
    const shipped = [
      "src/a.js",
      "src/specs/a.js",
      "src/vendor/a.js",
      "packages/api/src/x/vendor/a.ts",
    ];
    const others = [
      "specs/a.js",
      "vendor/a.js",
      "src/specs/a.spec.js",
      "src/__tests__/a.js",
      "src/testUtils.js",
    ];
    assert.deepEqual(
      [...shipped, ...others].filter((path) => isShippedScript({ path, after: "" })),
      shipped,
    );
    assert.equal(
      isShippedScript({ path: "src/specs/a.js", after: 'import { it } from "vitest";' }),
      false,
    );
  });
});
