import type { RunSpend } from "../../metrics/metric.ts";
import { type MetricsSummary, summarizeMetrics } from "../../metrics/summary.ts";
import type { CostBasis, Run } from "../dataset/dataset.ts";

function spendOf(run: Run, basis: CostBasis): RunSpend {
  const milestones = run.stored?.score.milestones ?? [];
  return {
    usd: run[basis],
    turns: run.turns,
    usdByMilestone: milestones.map((milestone) => milestone[basis]),
  };
}

/** `runsOn` gives the same arm's runs of another task. Null if no run of the cell has metrics. */
export function trustSummary(
  cell: readonly Run[],
  { basis, runsOn }: { basis: CostBasis; runsOn: (task: string) => readonly Run[] },
): MetricsSummary | null {
  const scored = cell
    .filter((run) => run.stored?.score.trust)
    .map((run) => ({ ...spendOf(run, basis), score: run.stored!.score }));
  if (scored.length === 0) return null;
  return summarizeMetrics(scored, (task) => runsOn(task).map((run) => spendOf(run, basis)));
}
