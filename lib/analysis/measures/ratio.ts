import { logRatio } from "../../stats/log_ratio.ts";
import { known, mean } from "../../stats/summary.ts";
import type { Run } from "../dataset/dataset.ts";
import { confidence, times } from "../../system/wording.ts";
import { mapSides, type Pair } from "./pairing.ts";

/** The candidate over the baseline, in an amount such as dollars or seconds. */
export interface Ratio {
  /** Of geometric means. */
  ratio: number | null;
  low: number | null;
  high: number | null;
  p: number | null;
  /** The mean run of each side, tasks counting equally. */
  candidate_mean: number | null;
  baseline_mean: number | null;
  /** How many tasks it rests on. */
  tasks: number;
  /** Why there is no ratio, or no interval. */
  gap: "unknown" | "zero" | "single run" | "too wide" | null;
}

const NO_RATIO = { ratio: null, low: null, high: null, p: null };

type AmountOf = (run: Run) => number | null;

/** The runs that a ratio rests on. */
export function measuredPairs(pairs: readonly Pair<Run>[], amountOf: AmountOf): Pair<Run>[] {
  const isMeasured = (run: Run): boolean => amountOf(run) !== null;
  const withAtLeast = (runs: number): Pair<Run>[] =>
    pairs.map(({ task, candidate, baseline }) => (
      { task, candidate: candidate.filter(isMeasured), baseline: baseline.filter(isMeasured) }
    )).filter(({ candidate, baseline }) => candidate.length >= runs && baseline.length >= runs);
  const measured = withAtLeast(1);
  const repeated = withAtLeast(2);
  // A single run shows no spread, so its task is left out, as long as half of the tasks remain.
  // Otherwise all count, and the test is paired over tasks.
  return repeated.length > 0 && 2 * repeated.length >= measured.length ? repeated : measured;
}

/** Runs whose amount is null are left out. */
export function estimateRatio(
  pairs: readonly Pair<Run>[],
  amountOf: AmountOf,
  alpha: number,
): Ratio {
  const tasks = mapSides(measuredPairs(pairs, amountOf), (runs) => known(runs.map(amountOf)));
  if (tasks.length === 0) {
    return { ...NO_RATIO, candidate_mean: null, baseline_mean: null, tasks: 0, gap: "unknown" };
  }

  const means = {
    candidate_mean: mean(tasks.map(({ candidate }) => mean(candidate))),
    baseline_mean: mean(tasks.map(({ baseline }) => mean(baseline))),
    tasks: tasks.length,
  };
  // Zero has no logarithm, and dropping the free runs would make their arm look dear.
  const values = tasks.flatMap(({ candidate, baseline }) => [...candidate, ...baseline]);
  if (values.some((value) => value <= 0)) return { ...NO_RATIO, ...means, gap: "zero" };

  const ratio = logRatio(tasks, alpha);
  if (ratio.low !== null) return { ...ratio, ...means, gap: null };
  return { ...ratio, ...means, gap: ratio.p === null ? "single run" : "too wide" };
}

/** `95% interval 1.20× to 1.60×`, or why there is none. */
export function ratioInterval({ low, high, gap }: Ratio, level: number): string {
  if (low !== null && high !== null) {
    return `${confidence(level)} interval ${times(low)} to ${times(high)}`;
  }
  return gap === "single run" ? "no interval from a single run" : "an interval too wide to give";
}
