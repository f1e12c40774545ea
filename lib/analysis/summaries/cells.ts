import type { RunSpend } from "../../metrics/metric.ts";
import { type MetricsSummary, summarizeMetrics } from "../../metrics/summary.ts";
import { passAllK, passAtK, rateOverTasks, type Tally, wilson } from "../../stats/pass_rate.ts";
import { meanIfMostlyKnown, meanOfKnown, quotient, sum, sumIfKnown } from "../../stats/summary.ts";
import { type Failure, FAILURES } from "../../store/score.ts";
import { count, groupBy } from "../../system/collections.ts";
import {
  cellKey,
  type CostBasis,
  passRate,
  type Run,
  storedOf,
  tally,
} from "../dataset/dataset.ts";
import {
  type ConformanceRate,
  conformanceRates,
  type RequirementRate,
  requirementRates,
  type WorkflowSummary,
  workflowSummary,
} from "./behaviour.ts";
import { type StageMean, stageMeans } from "./stage_means.ts";

interface FailureSummary {
  /** How many runs failed for each reason. */
  failures: Record<Failure, number>;
  /** The runs that did not test after their last edit, of the `n` whose evidence shows it. */
  untested_finish: { runs: number; n: number };
}

function failureSummary(runs: readonly Run[]): FailureSummary {
  const counts = FAILURES.map((kind) => [kind, count(runs, (run) => run.failure === kind)]);
  const seen = runs
    .map((run) => run.stored?.score.trust?.untested_finish)
    .filter((isUntested) => typeof isUntested === "boolean");
  return {
    failures: Object.fromEntries(counts),
    untested_finish: { runs: count(seen, Boolean), n: seen.length },
  };
}

function spendOf(run: Run, basis: CostBasis): RunSpend {
  const milestones = run.stored?.score.milestones ?? [];
  return {
    usd: run[basis],
    turns: run.turns,
    usdByMilestone: milestones.map((milestone) => milestone[basis]),
  };
}

/** `runsOn` gives the same arm's runs of another task. Null if no run of the cell has metrics. */
function trustSummary(
  cell: readonly Run[],
  { basis, runsOn }: { basis: CostBasis; runsOn: (task: string) => readonly Run[] },
): MetricsSummary | null {
  const scored = cell
    .filter((run) => run.stored?.score.trust)
    .map((run) => ({ ...spendOf(run, basis), score: run.stored!.score }));
  if (scored.length === 0) return null;
  return summarizeMetrics(scored, (task) => runsOn(task).map((run) => spendOf(run, basis)));
}

/** Dollars, tokens, time, turns and denials are those of the mean run. */
export interface Figures extends Tally {
  /** The arm. */
  config: string;
  label: string | null;
  pass_rate: number;
  low: number;
  high: number;
  /** Null with fewer than k runs. */
  pass_at_k: number | null;
  pass_all_k: number | null;
  usd: number | null;
  usd_is_lower_bound: boolean;
  usd_po: number | null;
  /** The spend of passes and failures alike, over the passes. */
  usd_per_success: number | null;
  tokens: number | null;
  wall_s: number | null;
  turns: number | null;
  /** Runs that hit a cap. */
  capped: number;
  /** Tool calls that were denied. Null for runs from a table. */
  denials: number | null;
}

/** One arm on one task. */
export interface Cell extends Figures {
  task: string;
  stages: StageMean[];
  commands: StageMean[];
  phases: StageMean[];
  requirements: RequirementRate[];
  workflow: WorkflowSummary;
  conformance: ConformanceRate[];
  trust: MetricsSummary | null;
}

/** One arm over its tasks, each counting equally. */
export interface ArmSummary extends Figures, FailureSummary {
  tasks: string[];
}

export function summarizeCells(
  all: readonly Run[],
  { basis, k }: { basis: CostBasis; k: number },
): Cell[] {
  const groups = groupBy(all, cellKey);
  return [...groups.values()].map((runs) => {
    const { task, arm } = runs[0];
    const counts = tally(runs);
    const stored = storedOf(runs);
    const scores = stored.map(({ score }) => score);
    const average = (field: CostBasis | "usd_po" | "tokens" | "wall_s" | "turns"): number | null =>
      meanOfKnown(runs.map((run) => run[field]));
    return {
      task,
      config: arm,
      label: stored[0]?.meta.label ?? null,
      ...counts,
      pass_rate: counts.passes / counts.n,
      ...wilson(counts),
      pass_at_k: counts.n < k ? null : passAtK(counts, k),
      pass_all_k: counts.n < k ? null : passAllK(counts, k),
      usd: average(basis),
      usd_is_lower_bound: runs.some((run) => run.usd_is_lower_bound),
      usd_po: average("usd_po"),
      usd_per_success: quotient(meanIfMostlyKnown(runs.map((run) => run[basis])), passRate(runs)),
      tokens: average("tokens"),
      wall_s: average("wall_s"),
      turns: average("turns"),
      capped: count(runs, (run) => run.caps.length > 0),
      denials: meanOfKnown(scores.map(({ workflow }) => workflow.denials)),
      stages: stageMeans(stored, "stages", basis),
      commands: stageMeans(stored, "commands", basis),
      phases: stageMeans(stored, "phases", basis),
      requirements: requirementRates(scores),
      workflow: workflowSummary(scores),
      conformance: conformanceRates(scores),
      trust: trustSummary(runs, {
        basis,
        runsOn: (other) => groups.get(cellKey({ task: other, arm })) ?? [],
      }),
    };
  });
}

export function summarizeArms(
  all: readonly Cell[],
  runs: readonly Run[],
  basis: CostBasis,
): ArmSummary[] {
  const runsByArm = groupBy(runs, (run) => run.arm);
  return [...groupBy(all, (cell) => cell.config)].map(([arm, cells]) => {
    const average = (
      field: Exclude<keyof Figures, "config" | "label" | "usd_is_lower_bound">,
    ): number | null => meanIfMostlyKnown(cells.map((cell) => cell[field]));
    const overAllCells = (field: "pass_at_k" | "pass_all_k"): number | null =>
      quotient(sumIfKnown(cells.map((cell) => cell[field])), cells.length);
    const armRuns = runsByArm.get(arm)!;
    const isPriced = meanIfMostlyKnown(armRuns.map((run) => run[basis])) !== null;
    const { rate, low, high } = rateOverTasks(cells);
    return {
      config: arm,
      label: cells[0].label,
      tasks: cells.map((cell) => cell.task),
      passes: sum(cells.map((cell) => cell.passes)),
      n: sum(cells.map((cell) => cell.n)),
      pass_rate: rate,
      low,
      high,
      pass_at_k: overAllCells("pass_at_k"),
      pass_all_k: overAllCells("pass_all_k"),
      usd: average("usd"),
      usd_is_lower_bound: cells.some((cell) => cell.usd_is_lower_bound),
      usd_po: average("usd_po"),
      usd_per_success: isPriced ? quotient(average("usd"), rate) : null,
      tokens: average("tokens"),
      wall_s: average("wall_s"),
      turns: average("turns"),
      capped: sum(cells.map((cell) => cell.capped)),
      denials: average("denials"),
      ...failureSummary(armRuns),
    };
  });
}
