import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import * as fc from "fast-check";
import { criticalT } from "./distributions.ts";
import { exactP, smallestP, type Stratum } from "./exact_p.ts";
import { holm } from "./holm.ts";
import { geometricMean, logRatio } from "./log_ratio.ts";
import { passAllK, passAtK, rateOverTasks, wilson } from "./pass_rate.ts";
import { rateDifference } from "./rate_difference.ts";

function task(candidate: number, baseline: number, n: number): Stratum {
  return { candidate: { passes: candidate, n }, baseline: { passes: baseline, n } };
}

function fixed(values: (number | null)[], digits: number): (string | undefined)[] {
  return values.map((value) => value?.toFixed(digits));
}

const anyTally = fc.integer({ min: 1, max: 25 }).chain((n) =>
  fc.record({ passes: fc.integer({ min: 0, max: n }), n: fc.constant(n) })
);
const anyStrata = fc.array(fc.record({ candidate: anyTally, baseline: anyTally }), {
  minLength: 1,
  maxLength: 4,
});

describe("a pass rate", () => {
  it("has Wilson's lower bound", () => {
    assert.deepEqual(fixed([3, 5, 10].map((n) => wilson({ passes: n, n }).low), 2), [
      "0.44",
      "0.57",
      "0.72",
    ]);
  });

  it("gives pass@k and pass^k by counting subsets, and refuses k above n", () => {
    const tally = { passes: 3, n: 5 };
    assert.deepEqual(fixed([passAtK(tally, 2), passAllK(tally, 2), passAllK(tally, 4)], 3), [
      "0.900",
      "0.300",
      "0.000",
    ]);
    assert.throws(() => passAtK(tally, 6), RangeError);
  });

  it("counts each task equally, however often it ran", () => {
    assert.equal(rateOverTasks([{ passes: 90, n: 90 }, { passes: 0, n: 10 }]).rate, 0.5);
    const even = rateOverTasks([{ passes: 7, n: 10 }, { passes: 3, n: 10 }]);
    assert.equal(even.low.toFixed(9), wilson({ passes: 10, n: 20 }).low.toFixed(9));
  });
});

describe("the exact test", () => {
  it("gives the known values for one task and for several", () => {
    const repeat = (count: number, stratum: Stratum): number => exactP(Array(count).fill(stratum));
    assert.deepEqual(fixed([repeat(1, task(3, 0, 3)), repeat(1, task(4, 0, 4))], 4), [
      "0.1000",
      "0.0286",
    ]);
    assert.deepEqual(
      fixed([repeat(2, task(3, 0, 3)), repeat(3, task(3, 1, 3)), repeat(4, task(3, 2, 3))], 3),
      ["0.005", "0.016", "0.125"],
    );
  });

  it("sees no difference where pooling unequal tasks would invent one", () => {
    const easy = { candidate: { passes: 40, n: 40 }, baseline: { passes: 4, n: 4 } };
    const hard = { candidate: { passes: 0, n: 4 }, baseline: { passes: 0, n: 40 } };
    assert.equal(exactP([easy, hard]), 1);
    assert.equal(rateDifference([easy, hard]).difference, 0);
  });

  it("stays finite with thousands of runs", () => {
    assert.equal(exactP([task(2550, 2450, 5000)]).toFixed(4), "0.0477");
  });

  it("is the same with the sides swapped, and never below the smallest p", () => {
    fc.assert(
      fc.property(anyStrata, (strata) => {
        const p = exactP(strata);
        const swapped = exactP(
          strata.map(({ candidate, baseline }) => ({ candidate: baseline, baseline: candidate })),
        );
        const least = smallestP(
          strata.map((s) => ({ candidate: s.candidate.n, baseline: s.baseline.n })),
        );
        assert.ok(Math.abs(p - swapped) < 1e-9 && p >= least * (1 - 1e-9) && p <= 1);
      }),
      { seed: 1 },
    );
  });
});

describe("the difference in pass rate", () => {
  it("has the known lower end when both sides pass everything", () => {
    assert.deepEqual(fixed([10, 35].map((n) => rateDifference([task(n, n, n)]).low), 3), [
      "-0.288",
      "-0.100",
    ]);
  });

  it("lies inside its interval, which mirrors when the sides are swapped", () => {
    fc.assert(
      fc.property(anyStrata, (strata) => {
        const { low, difference, high } = rateDifference(strata);
        const mirror = rateDifference(
          strata.map((s) => ({ candidate: s.baseline, baseline: s.candidate })),
        );
        assert.ok(-1 <= low && low <= difference && difference <= high && high <= 1 && low < high);
        assert.ok(Math.abs(low + mirror.high) < 1e-6);
      }),
      { seed: 2 },
    );
  });
});

describe("the cost ratio", () => {
  const baseline = [0.47, 0.27, 0.29];

  it("has the known intervals", () => {
    const of = (candidate: number[]): (string | undefined)[] => {
      const { ratio, low, high } = logRatio([{ candidate, baseline }]);
      return fixed([ratio, low, high], 3);
    };
    assert.deepEqual(of([2.22, 1.8, 2.1]), ["6.109", "3.159", "11.814"]);
    assert.deepEqual(of([0.44, 0.54, 0.52]), ["1.497", "0.775", "2.895"]);
  });

  it("averages tasks in logs, so a dear task weighs no more than a cheap one", () => {
    const { ratio } = logRatio([{ candidate: [4, 8], baseline: [1, 2] }, {
      candidate: [50, 60],
      baseline: [50, 60],
    }]);
    assert.equal(ratio.toFixed(9), "2.000000000");
  });

  it("has no interval from a single run", () => {
    assert.equal(logRatio([{ candidate: [2], baseline }]).low, null);
    assert.equal(geometricMean([2]).low, null);
  });

  it("puts a floor of 5% under the spread, so that equal costs are not taken for certainty", () => {
    const { low, high } = logRatio([{ candidate: [1.13, 1.13], baseline: [1, 1] }]);
    assert.deepEqual(fixed([low, high], 3), ["0.911", "1.401"]);
  });

  it("pairs the tasks when each has one rep", () => {
    const oneRep = (ratios: number[]): (string | undefined)[] => {
      const tasks = ratios.map((ratio, i) => ({ candidate: [ratio * (i + 1)], baseline: [i + 1] }));
      const { ratio, low, high } = logRatio(tasks);
      return fixed([ratio, low, high], 3);
    };
    assert.deepEqual(oneRep([0.5, 0.8, 0.5, 0.8]), ["0.632", "0.411", "0.974"]);
    assert.deepEqual(oneRep([1.13, 1.13, 1.13, 1.13]), ["1.130", "1.044", "1.224"]);
  });

  it("uses the t of the tables, also far out in the tail", () => {
    const cauchy = 1 / Math.tan(Math.PI * 1e-5 / 2);
    assert.deepEqual(
      fixed([criticalT(0.05, 2), criticalT(0.05, 1e4), criticalT(1e-5, 1) / cauchy], 3),
      [
        "4.303",
        "1.960",
        "1.000",
      ],
    );
  });
});

describe("Holm's correction", () => {
  it("steps down, never falls, and passes over what was not tested", () => {
    assert.deepEqual(holm([0.04, null, 0.01, 0.03]), [0.06, null, 0.03, 0.06]);
  });
});
