// Where a candidate's difference from the baseline comes from. None of it carries a verdict.

import { ALPHA } from "../../stats/distributions.ts";
import { mean, sum } from "../../stats/summary.ts";
import type { ActivitySpend } from "../../store/ledger.ts";
import { byName, distinct, groupBy } from "../../system/collections.ts";
import { type CostBasis, passRate, type Run, storedOf } from "../dataset/dataset.ts";
import type { Pair } from "../measures/pairing.ts";
import { estimateRatio } from "../measures/ratio.ts";
import { type StageMean, stageMeans } from "../summaries/stage_means.ts";
import type { Compared } from "./comparison.ts";

/** The tasks with one label, each counting equally. */
export interface LabelResult {
  label: string;
  tasks: number;
  candidate_rate: number;
  baseline_rate: number;
  cost_ratio: number | null;
}

/** The dollars of the mean run in one stage. They are of the runs behind the cost's figures. */
export interface StageDifference extends Pick<StageMean, "stage" | "who"> {
  candidate_usd: number;
  baseline_usd: number;
}

export interface ActivityDifference
  extends Pick<StageDifference, "candidate_usd" | "baseline_usd"> {
  activity: string;
}

export interface Breakdown {
  by_label: LabelResult[];
  /** The largest rise comes first. It is empty unless every run's ledger has activities. */
  by_activity: ActivityDifference[];
  by_stage: StageDifference[];
  /** Workflows name their stages differently, and phases line them up. */
  by_phase: StageDifference[];
}

function labelsOf({ candidate, baseline }: Pair<Run>): string[] {
  return [...candidate, ...baseline].flatMap((run) => run.labels);
}

function byLabel(pairs: readonly Pair<Run>[], basis: CostBasis): LabelResult[] {
  return distinct(pairs.flatMap(labelsOf)).sort(byName).map((label) => {
    const labelled = pairs.filter((pair) => labelsOf(pair).includes(label));
    return {
      label,
      tasks: labelled.length,
      candidate_rate: mean(labelled.map((pair) => passRate(pair.candidate))),
      baseline_rate: mean(labelled.map((pair) => passRate(pair.baseline))),
      cost_ratio: estimateRatio(labelled, (run) => run[basis], ALPHA).ratio,
    };
  });
}

function byStage(
  pairs: readonly Pair<Run>[],
  view: "stages" | "phases",
  basis: CostBasis,
): StageDifference[] {
  const stagesOf = (runs: readonly Run[]): StageMean[] =>
    stageMeans(storedOf(runs), view, basis).filter(({ who }) => who !== "po");
  const isKnown = (stages: StageMean[]): boolean =>
    stages.length > 0 && stages.every(({ usd }) => usd !== null);
  const tasks = pairs
    .map((pair) => ({ candidate: stagesOf(pair.candidate), baseline: stagesOf(pair.baseline) }))
    .filter(({ candidate, baseline }) => isKnown(candidate) && isKnown(baseline));
  const parts = (["baseline", "candidate"] as const).flatMap((side) =>
    tasks.flatMap((task) => task[side]).map((stage) => ({ ...stage, side }))
  );
  const stages = [...groupBy(parts, ({ who, stage }) => `${who} ${stage}`).values()].map(
    (group) => {
      const usdOf = (side: string): number =>
        sum(group.filter((part) => part.side === side).map(({ usd }) => usd!)) / tasks.length;
      const [{ stage, who }] = group;
      return { stage, who, candidate_usd: usdOf("candidate"), baseline_usd: usdOf("baseline") };
    },
  );
  return stages.sort((a, b) => extraUsd(b) - extraUsd(a));
}

function byActivity(pairs: readonly Pair<Run>[], basis: CostBasis): ActivityDifference[] {
  const activitiesOf = (run: Run): ActivitySpend[] | undefined => run.stored?.stages?.activities;
  const ledgers = pairs.flatMap((pair) => [...pair.baseline, ...pair.candidate]).map(activitiesOf);
  if (!ledgers.every((ledger) => ledger?.every((spend) => spend[basis] !== null))) return [];
  const differences = distinct(ledgers.flat().map((spend) => spend!.activity)).map((activity) => {
    const usdIn = (run: Run): number =>
      activitiesOf(run)!.find((spend) => spend.activity === activity)?.[basis] ?? 0;
    const usdOf = (side: "candidate" | "baseline"): number =>
      mean(pairs.map((pair) => mean(pair[side].map(usdIn))));
    return { activity, candidate_usd: usdOf("candidate"), baseline_usd: usdOf("baseline") };
  });
  return differences.sort((a, b) => extraUsd(b) - extraUsd(a));
}

export function extraUsd(
  { candidate_usd, baseline_usd }: Omit<ActivityDifference, "activity">,
): number {
  return candidate_usd - baseline_usd;
}

export function breakdownOf({ pairs, costPairs }: Compared, basis: CostBasis): Breakdown {
  return {
    by_label: byLabel(pairs, basis),
    by_activity: byActivity(costPairs, basis),
    by_stage: byStage(costPairs, "stages", basis),
    by_phase: byStage(costPairs, "phases", basis),
  };
}
