import { criticalT } from "./distributions.ts";
import type { Stratum } from "./exact_p.ts";
import { welchDegreesOfFreedom } from "./log_ratio.ts";
import { outlook, type PlannedTest } from "./power.ts";
import { sum } from "./summary.ts";

export const TARGET_POWER = 0.8;
/** The search for enough reps ends at this many runs of an arm, over all its tasks. */
export const MOST_RUNS = 10_000;

/** The least whole number up to `most` that is enough, or null. */
function leastEnough(isEnough: (n: number) => boolean, most: number): number | null {
  let short = 0;
  let enough = 1;
  while (!isEnough(enough)) {
    if (enough >= most) return null;
    short = enough;
    enough = Math.min(most, enough * 2);
  }
  while (enough - short > 1) {
    const middle = Math.floor((short + enough) / 2);
    if (isEnough(middle)) enough = middle;
    else short = middle;
  }
  return enough;
}

/**
 * The least gain in pass rate, to a point, that the trial finds four times in five. Null if none.
 */
export function detectableGain(trial: PlannedTest, baseline: number): number | null {
  const room = Math.floor((1 - baseline) * 100 + 1e-9);
  const isFound = (points: number): boolean =>
    outlook(trial, { baseline, candidate: baseline + points / 100 }).power >= TARGET_POWER;
  const points = room < 1 ? null : leastEnough(isFound, room);
  return points === null ? null : points / 100;
}

/** Reps of each arm on each task that tell these rates apart four times in five. */
export function repsNeeded(
  rates: Stratum<number>,
  options: { tasks: number; alpha: number },
): number | null {
  const isFound = (reps: number): boolean => {
    const sizes = Array.from(
      { length: options.tasks },
      () => ({ candidate: reps, baseline: reps }),
    );
    return outlook({ sizes, alpha: options.alpha }, rates).power >= TARGET_POWER;
  };
  return leastEnough(isFound, Math.ceil(MOST_RUNS / options.tasks));
}

/**
 * Roughly the least cost ratio that the trial finds four times in five.
 * `spread` is the standard deviation of log cost.
 */
export function detectableRatio({ sizes, alpha }: PlannedTest, spread: number): number | null {
  const repeated = sizes.filter(({ candidate, baseline }) => candidate > 1 && baseline > 1);
  const reach = (df: number): number =>
    criticalT(alpha, df) + criticalT(2 * (1 - TARGET_POWER), df);
  if (repeated.length === 0) {
    if (sizes.length < 2) return null;
    // The test is then paired over tasks, and each difference holds the spread of two runs.
    return Math.exp(reach(sizes.length - 1) * spread * Math.sqrt(2 / sizes.length));
  }
  const cells = repeated.flatMap(({ candidate, baseline }) => [candidate, baseline]);
  const parts = cells.map((n) => 1 / n);
  const df = welchDegreesOfFreedom(parts, cells);
  const error = spread * Math.sqrt(sum(parts)) / repeated.length;
  return Math.exp(reach(df) * error);
}
