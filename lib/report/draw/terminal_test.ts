import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { sideBySide } from "./terminal.ts";

describe("two columns in a terminal", () => {
  it("fit the screen, and lose nothing of a long line", () => {
    const [lines] = sideBySide([["x".repeat(100), "short"]], [["y".repeat(70)]], 125);
    assert.deepEqual(lines.map((line) => line.indexOf("│")), [62, 62, 62]);
    assert.ok(lines.every((line) => line.length <= 125));
    assert.deepEqual([/x/g, /y/g].map((mark) => lines.join("").match(mark).length), [100, 70]);
  });

  it("follow one another on a narrow screen", () => {
    assert.deepEqual(sideBySide([["a"]], [["b"]], 80), [["a"], ["b"]]);
  });
});
