import { ALPHA } from "../../stats/distributions.ts";
import { logRatio } from "../../stats/log_ratio.ts";
import { known, mean } from "../../stats/summary.ts";
import type { CostBasis, Run } from "../dataset/dataset.ts";
import { mapSides, type Pair } from "./pairing.ts";

/** Candidate over baseline, in dollars or in seconds. */
export interface Measured {
  /** Of geometric means. */
  ratio: number | null;
  low: number | null;
  high: number | null;
  p: number | null;
  /** The mean run of each side, tasks counting equally. */
  candidate_mean: number | null;
  baseline_mean: number | null;
  /** The tasks behind it. */
  tasks: number;
  /** Why there is no ratio, or no interval. */
  gap: "unknown" | "zero" | "single run" | "no spread" | null;
}

export interface Cost extends Measured {
  verdict: "cheaper" | "dearer" | "inconclusive";
  p_adjusted: number | null;
}

export function measureRatio(
  pairs: readonly Pair<Run>[],
  field: CostBasis | "wall_s",
  alpha: number,
): Measured {
  const all = mapSides(pairs, (runs) => known(runs.map((run) => run[field])));
  const withAtLeast = (n: number): typeof all =>
    all.filter((s) => s.candidate.length >= n && s.baseline.length >= n);
  const [measured, repeated] = [withAtLeast(1), withAtLeast(2)];
  // A single run shows no spread, so its task is left out, as long as half of the tasks remain.
  const isRepeated = repeated.length > 0 && 2 * repeated.length >= measured.length;
  const strata = isRepeated ? repeated : measured;
  const none = { ratio: null, low: null, high: null, p: null };
  if (strata.length === 0) {
    return { ...none, candidate_mean: null, baseline_mean: null, tasks: 0, gap: "unknown" };
  }
  const means = {
    candidate_mean: mean(strata.map(({ candidate }) => mean(candidate))),
    baseline_mean: mean(strata.map(({ baseline }) => mean(baseline))),
    tasks: strata.length,
  };
  // Zero has no log, and dropping the free runs would make their config look dear.
  if (strata.some((s) => [...s.candidate, ...s.baseline].some((value) => value <= 0))) {
    return { ...none, ...means, gap: "zero" };
  }
  const ratio = logRatio(strata, alpha);
  return {
    ...ratio,
    ...means,
    gap: ratio.low !== null ? null : isRepeated ? "no spread" : "single run",
  };
}

export function judgeCost(cost: Measured, p_adjusted: number | null): Cost {
  const isDecided = p_adjusted !== null && p_adjusted <= ALPHA;
  return {
    verdict: !isDecided ? "inconclusive" : cost.ratio! > 1 ? "dearer" : "cheaper",
    ...cost,
    p_adjusted,
  };
}
