import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import plugin from "../tools/lint_rules.ts";

const broken = (code) => Deno.lint.runPlugin(plugin, "example.ts", code).map(({ id }) => id);

describe("the rules against packed lines", () => {
  it("refuse each way of packing", () => {
    assert.deepEqual(broken("f({ ...{ a, b } })"), ["readable/no-literal-spread"]);
    assert.deepEqual(broken("f({ ...{ a, b } as const })"), ["readable/no-literal-spread"]);
    assert.deepEqual(broken("f(() => (a(), b()))"), ["readable/no-comma-operator"]);
    assert.deepEqual(broken("f(a = 1)"), ["readable/no-assignment-in-expression"]);
    assert.deepEqual(broken("f(() => a ??= 1)"), ["readable/no-assignment-in-expression"]);
  });

  it("allow the plain forms", () => {
    assert.deepEqual(broken("f({ ...a, ...b && { c } }); a = 1; for (;; i += 2) {}"), []);
  });
});
