import { ALPHA, criticalT, twoSidedT } from "./distributions.ts";
import { smallestP, type Stratum } from "./exact_p.ts";
import { mean, sum, variance } from "./summary.ts";

export interface RatioTest {
  ratio: number;
  low: number | null;
  high: number | null;
  p: number | null;
}

/** Below this, a spread or a difference of logs is floating-point noise. */
const NOISE = 1e-9;

/** `parts` are the cells' contributions to the variance of a sum, and `sizes` their runs. */
export function welchDegreesOfFreedom(parts: readonly number[], sizes: readonly number[]): number {
  return sum(parts) ** 2 / sum(parts.map((part, i) => part ** 2 / (sizes[i] - 1)));
}

/**
 * With no spread at all, t is infinite, and rounding to cents alone can cause that.
 * What is left is the chance of so clean a split if the arms were the same.
 */
function splitP(logs: readonly Stratum<number[]>[]): number {
  const shifts = logs.map(({ candidate, baseline }) => candidate[0] - baseline[0]);
  if (shifts.some((shift) => shift > NOISE) && shifts.some((shift) => shift < -NOISE)) return 1;
  const shifted = logs.filter((_, i) => Math.abs(shifts[i]) > NOISE);
  return smallestP(shifted.map(({ candidate, baseline }) => ({
    candidate: candidate.length,
    baseline: baseline.length,
  })));
}

/**
 * Candidate over baseline: Welch's t on logs within each task, averaged over tasks.
 * Values must be above 0.
 */
export function logRatio(strata: readonly Stratum<readonly number[]>[], alpha = ALPHA): RatioTest {
  const logs = strata.map((task) => ({
    candidate: task.candidate.map(Math.log),
    baseline: task.baseline.map(Math.log),
  }));
  const shift = mean(logs.map(({ candidate, baseline }) => mean(candidate) - mean(baseline)));
  const ratio = Math.exp(shift);
  const cells = logs.flatMap(({ candidate, baseline }) => [candidate, baseline]);
  if (cells.some((cell) => cell.length < 2)) return { ratio, low: null, high: null, p: null };

  const parts = cells.map((cell) => variance(cell) / cell.length / strata.length ** 2);
  const error = Math.sqrt(sum(parts));
  if (error < NOISE) return { ratio, low: null, high: null, p: splitP(logs) };
  const df = welchDegreesOfFreedom(parts, cells.map((cell) => cell.length));
  const halfWidth = criticalT(alpha, df) * error;
  const p = twoSidedT(shift / error, df);
  const high = Math.exp(shift + halfWidth);
  return Number.isFinite(high)
    ? { ratio, low: Math.exp(shift - halfWidth), high, p }
    : { ratio, low: null, high: null, p };
}

/** One cell's geometric mean, with a t interval from two values on. */
export function geometricMean(
  values: readonly number[],
): { centre: number; low: number | null; high: number | null } {
  const logs = values.map(Math.log);
  const centre = Math.exp(mean(logs));
  if (logs.length < 2) return { centre, low: null, high: null };
  const error = Math.sqrt(variance(logs) / logs.length);
  const factor = Math.exp(criticalT(ALPHA, logs.length - 1) * error);
  return { centre, low: centre / factor, high: centre * factor };
}
