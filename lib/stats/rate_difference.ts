import { ALPHA, bisect, type Interval, normalQuantile } from "./distributions.ts";
import type { Stratum } from "./exact_p.ts";
import { sum } from "./summary.ts";

/** The variance of a task's difference, at the likeliest pair of rates that lie `delta` apart. */
function varianceAt({ candidate, baseline }: Stratum, delta: number): number {
  const slope = (passes: number, n: number, rate: number): number =>
    (passes > 0 ? passes / rate : 0) - (passes < n ? (n - passes) / (1 - rate) : 0);
  // The likelihood is concave. Bisection stays exact at 0% and 100%, where the closed-form cubic loses digits.
  const base = bisect(
    (rate) =>
      slope(candidate.passes, candidate.n, rate + delta) +
          slope(baseline.passes, baseline.n, rate) > 0,
    { low: Math.max(0, -delta), high: Math.min(1, 1 - delta) },
  );
  const n = candidate.n + baseline.n;
  return ((base + delta) * (1 - base - delta) / candidate.n + base * (1 - base) / baseline.n) * n /
    (n - 1);
}

/** Candidate minus baseline, with the stratified Miettinen-Nurminen interval on Mantel-Haenszel weights. */
export function rateDifference(
  strata: readonly Stratum[],
  alpha = ALPHA,
): Interval & { difference: number } {
  const sizes = strata.map(({ candidate, baseline }) =>
    candidate.n * baseline.n / (candidate.n + baseline.n)
  );
  const total = sum(sizes);
  const difference = sum(
    strata.map(({ candidate: c, baseline: b }, i) => sizes[i] * (c.passes / c.n - b.passes / b.n)),
  ) / total;
  const z = -normalQuantile(alpha / 2);
  const isRejected = (delta: number): boolean =>
    (difference - delta) ** 2 >
      z * z * sum(strata.map((stratum, i) => (sizes[i] / total) ** 2 * varianceAt(stratum, delta)));
  return {
    difference,
    low: bisect(isRejected, { low: -1, high: difference }),
    high: bisect((delta) => !isRejected(delta), { low: difference, high: 1 }),
  };
}
