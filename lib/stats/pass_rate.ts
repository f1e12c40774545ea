import { ALPHA, type Interval, normalQuantile } from "./distributions.ts";
import { mean, sum } from "./summary.ts";

/** The runs of one arm on one task. */
export interface Tally {
  passes: number;
  n: number;
}

export function wilson({ passes, n }: Tally): Interval {
  const z = normalQuantile(1 - ALPHA / 2);
  const centre = (passes + z * z / 2) / (n + z * z);
  const half = z * Math.sqrt(Math.max(0, passes * (n - passes) / n) + z * z / 4) / (n + z * z);
  return { low: passes <= 0 ? 0 : centre - half, high: passes >= n ? 1 : centre + half };
}

/**
 * Each task counts equally, however often it ran.
 * With cells of equal size, this is Wilson's interval on all runs.
 */
export function rateOverTasks(tallies: readonly Tally[]): Interval & { rate: number } {
  const rate = mean(tallies.map(({ passes, n }) => passes / n));
  const effectiveRuns = tallies.length ** 2 / sum(tallies.map(({ n }) => 1 / n));
  return { rate, ...wilson({ passes: rate * effectiveRuns, n: effectiveRuns }) };
}

/** pass^k: the chance that k runs drawn from these all pass. */
export function passAllK({ passes, n }: Tally, k: number): number {
  if (!Number.isInteger(k) || k < 1 || k > n) {
    throw new RangeError(`k is ${k}, and must be from 1 to n, which is ${n}`);
  }
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passes - drawn) / (n - drawn);
  return chance;
}

/** pass@k: the chance that at least one of k runs drawn from these passes. */
export function passAtK({ passes, n }: Tally, k: number): number {
  return 1 - passAllK({ passes: n - passes, n }, k);
}
