import { pairedLogRatio } from "../../stats/log_ratio.ts";
import { known } from "../../stats/summary.ts";
import { tInterval } from "../../stats/t_interval.ts";
import { type CostBasis, passRate, type Run } from "../dataset/dataset.ts";
import { mapSides, type Pair } from "../measures/pairing.ts";
import { points, times } from "../../system/wording.ts";

/** Fewer tasks say too little about the tasks that were not run. */
const LEAST_TASKS = 10;

/**
 * What to expect on a new task like these: 95% t intervals over each task's mean difference.
 * It changes no verdict.
 */
export interface NewTask {
  quality: { difference: number; low: number; high: number };
  /** All null if too few tasks have costs. */
  cost: { ratio: number | null; low: number | null; high: number | null };
}

function newTaskCost(pairs: readonly Pair<Run>[], basis: CostBasis): NewTask["cost"] {
  const priced = mapSides(pairs, (runs) => known(runs.map((run) => run[basis])))
    .filter(({ candidate, baseline }) => candidate.length > 0 && baseline.length > 0);
  const hasFreeRun = priced.some(({ candidate, baseline }) =>
    [...candidate, ...baseline].some((usd) => usd <= 0)
  );
  if (priced.length < LEAST_TASKS || hasFreeRun) return { ratio: null, low: null, high: null };
  const { ratio, low, high } = pairedLogRatio(priced);
  return { ratio, low, high };
}

export function estimateNewTask(pairs: readonly Pair<Run>[], basis: CostBasis): NewTask | null {
  if (pairs.length < LEAST_TASKS) return null;
  const gains = pairs.map(({ candidate, baseline }) => passRate(candidate) - passRate(baseline));
  const { centre, low, high } = tInterval(gains);
  return {
    quality: { difference: centre, low: Math.max(-1, low), high: Math.min(1, high) },
    cost: newTaskCost(pairs, basis),
  };
}

export function newTaskSentence({ quality, cost }: NewTask): string {
  const passes = quality.low === quality.high
    ? `${points(quality.difference)} points in passes, as on every task here`
    : `${points(quality.low)} to ${points(quality.high)} points in passes`;
  const price = cost.low === null || cost.high === null
    ? ""
    : `, and ${times(cost.low)} to ${times(cost.high)} the cost`;
  return `On a new task like these, expect on average ${passes}${price} (95% intervals).`;
}
