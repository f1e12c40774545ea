import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { regressionRate, regressionsOf } from "./regression.ts";

describe("regressions", () => {
  it("counts a probe at every milestone at which it is broken", () => {
    const regressions = regressionsOf([{ a: true, b: true }, { a: false, b: true, c: true }, {
      a: false,
      b: true,
      c: true,
    }], []);
    assert.deepEqual(regressions, [{ earlier: 0, broken: 0 }, { earlier: 2, broken: 1 }, {
      earlier: 3,
      broken: 1,
    }]);
    assert.equal(regressionRate(regressions), 2 / 5);
  });

  it("does not count a probe that was superseded or never passed", () => {
    const milestones = [{ kept: true, superseded: true, missed: false }, {
      kept: true,
      missed: false,
    }] as const;
    assert.deepEqual(regressionsOf(milestones, [])[1], { earlier: 1, broken: 0 });
  });

  it("counts what passed at the base from the first milestone on", () => {
    assert.equal(
      regressionRate(
        regressionsOf([{ guard: false, other: true, fresh: false }], ["guard", "other"]),
      ),
      0.5,
    );
  });

  it("has no rate when nothing could break", () => {
    assert.equal(regressionRate(regressionsOf([{ a: false }], [])), null);
  });
});
