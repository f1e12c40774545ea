import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { readOutline } from "./read_outline.ts";

async function claims(path, code) {
  const { assertions } = await readOutline(path, code);
  return assertions.map(({ claim, message }) =>
    [claim?.actual, claim?.isNegated && "not", claim?.relation, claim?.expected, message?.text]
      .filter(Boolean).join(" | ")
  );
}

describe("an assertion", () => {
  it("is read in JavaScript, with its negation and its message", async () => {
    const code = `assert.strictEqual(sum(1, 2), 3, "bad sum");
      expect(show("a, b")).not.toContain("x");
      assert.ok(!line.includes("5%"), "has it");
      assert(a === 1 || b === 2);
      assert.throws(() => assert.equal(1, 2));`;
    assert.deepEqual(await claims("a.test.js", code), [
      'sum(1, 2) | equals | 3 | "bad sum"',
      'show("a, b") | not | contains | "x"',
      'line | not | contains | "5%" | "has it"',
      "",
      "",
    ]);
  });

  it("is read in Python, Go and Rust", async () => {
    const python =
      'assert f("a == b") == 2, "no"\nassert "x" not in out\nself.assertEqual(g(), 1)\n';
    assert.deepEqual(await claims("test_a.py", python), [
      'f("a == b") | equals | 2 | "no"',
      'out | not | contains | "x"',
      "g() | equals | 1",
    ]);
    const go = 'package a\nfunc TestA(t *testing.T) { require.Contains(t, Show(1), "one") }';
    assert.deepEqual(await claims("a_test.go", go), ['Show(1) | contains | "one"']);
    const rust = "fn a() { assert_ne!(sum(1, 2), 4); }";
    assert.deepEqual(await claims("a.rs", rust), ["sum(1, 2) | not | equals | 4"]);
  });
});
