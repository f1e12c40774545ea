import { ALPHA, criticalT, twoSidedT } from "./distributions.ts";
import type { Stratum } from "./exact_p.ts";
import { mean, sum, variance } from "./summary.ts";
import { type MeanEstimate, tInterval } from "./t_interval.ts";

export interface RatioTest {
  ratio: number;
  low: number | null;
  high: number | null;
  p: number | null;
}

/** The least standard deviation of logs. A few runs can agree by chance or by rounding. */
export const LEAST_SPREAD = 0.05;

type Amounts = Stratum<readonly number[]>;

/** `parts` are the cells' contributions to the variance of a sum, and `sizes` their runs. */
export function welchDegreesOfFreedom(parts: readonly number[], sizes: readonly number[]): number {
  return sum(parts) ** 2 / sum(parts.map((part, i) => part ** 2 / (sizes[i] - 1)));
}

function logShift({ candidate, baseline }: Amounts): number {
  return mean(candidate.map(Math.log)) - mean(baseline.map(Math.log));
}

function fromLogs({ centre, low, high, p }: MeanEstimate): RatioTest {
  const ratio = Math.exp(centre);
  if (!Number.isFinite(Math.exp(high))) return { ratio, low: null, high: null, p };
  return { ratio, low: Math.exp(low), high: Math.exp(high), p };
}

/** Candidate over baseline, by a paired t over the tasks. One task gives no interval. */
export function pairedLogRatio(tasks: readonly Amounts[], alpha = ALPHA): RatioTest {
  const shifts = tasks.map(logShift);
  if (shifts.length < 2) return { ratio: Math.exp(mean(shifts)), low: null, high: null, p: null };
  return fromLogs(tInterval(shifts, { alpha, leastSpread: LEAST_SPREAD }));
}

/**
 * Candidate over baseline: Welch's t on logs within each task, averaged over tasks.
 * A single run shows no spread, so with one the test is paired. Values must be above 0.
 */
export function logRatio(tasks: readonly Amounts[], alpha = ALPHA): RatioTest {
  const cells = tasks.flatMap(({ candidate, baseline }) => [candidate, baseline]);
  if (cells.some((cell) => cell.length < 2)) return pairedLogRatio(tasks, alpha);

  const centre = mean(tasks.map(logShift));
  const parts = cells.map((cell) => {
    const spread = Math.max(variance(cell.map(Math.log)), LEAST_SPREAD ** 2);
    return spread / cell.length / tasks.length ** 2;
  });
  const error = Math.sqrt(sum(parts));
  const df = welchDegreesOfFreedom(parts, cells.map((cell) => cell.length));
  const halfWidth = criticalT(alpha, df) * error;
  const p = twoSidedT(centre / error, df);
  return fromLogs({ centre, low: centre - halfWidth, high: centre + halfWidth, p });
}

/** One cell's geometric mean, with a t interval from two values on. */
export function geometricMean(
  values: readonly number[],
): { centre: number; low: number | null; high: number | null } {
  const logs = values.map(Math.log);
  const centre = Math.exp(mean(logs));
  if (logs.length < 2) return { centre, low: null, high: null };
  const { low, high } = tInterval(logs, { leastSpread: LEAST_SPREAD });
  return { centre, low: Math.exp(low), high: Math.exp(high) };
}
