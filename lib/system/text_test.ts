import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { columns, shellWord } from "./text.ts";

describe("columns", () => {
  it("lines up wide letters, emoji and combining accents", () => {
    const rows = [["日本語", "a"], ["cafe\u0301", "b"], ["👍", "c"], ["plain", "d"]];
    assert.deepEqual(columns(rows).split("\n"), [
      "日本語  a",
      "cafe\u0301    b",
      "👍      c",
      "plain   d",
    ]);
  });
});

describe("shellWord", () => {
  it("quotes all but plain words", () => {
    const words = ["a/b.ts", "", "two words", "it's", "a+b", "a\n"].map((word) => shellWord(word));
    assert.deepEqual(words, ["a/b.ts", "''", "'two words'", "'it'\\''s'", "'a+b'", "'a\n'"]);
  });

  it("leaves more characters bare when asked", () => {
    assert.equal(shellWord("a+b", { alsoBare: "+" }), "a+b");
  });
});
