import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { newFindings } from "./lint.ts";

describe("new findings", () => {
  it("leave out an old one that moved, and count a second one like it", () => {
    const after = ["a.py:9:1: unused os", "a.py:12:1: unused os", "b.py:1:1: unused os"];
    assert.deepEqual(newFindings(["a.py:3:1: unused os"], after), after.slice(1));
  });

  it("are not offset by old ones that were mended", () => {
    assert.deepEqual(newFindings(["a.py:1: too long"], ["a.py:1: unused"]), ["a.py:1: unused"]);
  });
});
