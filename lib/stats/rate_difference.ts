import { ALPHA, bisect, type Interval, normalQuantile } from "./distributions.ts";
import type { Stratum } from "./exact_p.ts";
import { sum } from "./summary.ts";

/** The variance of a task's difference, at the likeliest pair of rates that lie `delta` apart. */
function varianceAt({ candidate, baseline }: Stratum, delta: number): number {
  const slope = (passes: number, n: number, rate: number): number =>
    (passes > 0 ? passes / rate : 0) - (passes < n ? (n - passes) / (1 - rate) : 0);
  const isRising = (rate: number): boolean =>
    slope(candidate.passes, candidate.n, rate + delta) +
        slope(baseline.passes, baseline.n, rate) > 0;
  // The likelihood has one peak. Bisection finds it even at 0% and 100%,
  // where the closed-form cubic loses digits.
  const base = bisect(isRising, { low: Math.max(0, -delta), high: Math.min(1, 1 - delta) });
  const ofCandidate = (base + delta) * (1 - base - delta) / candidate.n;
  const ofBaseline = base * (1 - base) / baseline.n;
  const n = candidate.n + baseline.n;
  return (ofCandidate + ofBaseline) * n / (n - 1);
}

/**
 * Candidate minus baseline, on Mantel-Haenszel weights,
 * with the stratified Miettinen-Nurminen interval.
 */
export function rateDifference(
  strata: readonly Stratum[],
  alpha = ALPHA,
): Interval & { difference: number } {
  const weights = strata.map(({ candidate, baseline }) =>
    candidate.n * baseline.n / (candidate.n + baseline.n)
  );
  const total = sum(weights);
  const differences = strata.map(({ candidate, baseline }) =>
    candidate.passes / candidate.n - baseline.passes / baseline.n
  );
  const difference = sum(differences.map((value, i) => weights[i] * value)) / total;

  // The interval holds every difference that a score test would not reject.
  const z = -normalQuantile(alpha / 2);
  const isRejected = (delta: number): boolean => {
    const parts = strata.map((task, i) => (weights[i] / total) ** 2 * varianceAt(task, delta));
    return (difference - delta) ** 2 > z * z * sum(parts);
  };
  return {
    difference,
    low: bisect(isRejected, { low: -1, high: difference }),
    high: bisect((delta) => !isRejected(delta), { low: difference, high: 1 }),
  };
}
