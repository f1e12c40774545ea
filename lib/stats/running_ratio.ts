import type { Interval } from "./distributions.ts";
import { mean, variance } from "./summary.ts";

/** A few costs that happen to agree must not pass for certainty. */
const LEAST_SPREAD = 0.05;
/** The prior's weight, in pairs. */
const PRIOR_PAIRS = 4;

/**
 * A t interval on a ratio, from the log ratio of each pair, that stays valid however often one
 * looks. It is wrong for any of the candidates at most 5% of the time. Null with too few pairs.
 */
export function runningRatioInterval(
  logRatios: readonly number[],
  candidates: number,
): Interval | null {
  const n = logRatios.length;
  if (n < 2) return null;
  const evidence = 20 * candidates;
  const weight = n + PRIOR_PAIRS;
  const k = weight * (1 - (PRIOR_PAIRS / (weight * evidence ** 2)) ** (1 / n));
  if (k >= n) return null;
  const squares = (n - 1) * Math.max(variance(logRatios), LEAST_SPREAD ** 2);
  const halfWidth = Math.sqrt(k * squares / (n * (n - k)));
  const centre = mean(logRatios);
  return { low: Math.exp(centre - halfWidth), high: Math.exp(centre + halfWidth) };
}
