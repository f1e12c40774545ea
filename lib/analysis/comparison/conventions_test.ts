import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { conventionsOf, keepsRule } from "./conventions.ts";

const linted = (...findings) => ({
  passed: true,
  stored: {
    score: {
      conformance: [],
      trust: { lint: findings.map((new_findings) => ({ linter: "eslint", new_findings })) },
    },
  },
});

describe("the linters as a rule", () => {
  it("are kept with no new finding, and say nothing if none could be run", () => {
    const runs = [linted([]), linted([], ["a.js:1 unused"]), linted(null), linted()];
    assert.deepEqual(runs.map((run) => keepsRule(run, "lint")), [true, false, null, null]);
    const { rules } = conventionsOf([{ task: "t", baseline: runs.slice(0, 1), candidate: runs }]);
    assert.deepEqual(rules, [
      { rule: "lint", candidate: { passes: 1, n: 2 }, baseline: { passes: 1, n: 1 } },
    ]);
  });
});
