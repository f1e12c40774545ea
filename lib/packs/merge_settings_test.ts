import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { mergeSettings } from "./merge_settings.ts";

describe("merged settings", () => {
  it("keep every layer's keys and list items, each once", () => {
    const merged = mergeSettings(
      { rules: { allow: ["a", { tool: "b" }] } },
      { rules: { allow: [{ tool: "b" }, "c"], deny: ["d"] } },
    );
    assert.deepEqual(merged, { rules: { allow: ["a", { tool: "b" }, "c"], deny: ["d"] } });
  });

  it("take the last of any other values, even false or null", () => {
    const merged = mergeSettings({ a: true, b: [1], c: 1 }, { a: false, b: null, c: undefined });
    assert.deepEqual(merged, { a: false, b: null, c: 1 });
  });
});
