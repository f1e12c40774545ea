import { sumDollars, tidy } from "../accounting/money.ts";
import type { Settings } from "../bench/settings.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { type MatrixPlan, storedPlans } from "../store/matrix_plan.ts";
import { FORMAT } from "../store/meta.ts";
import { UsageError } from "../system/errors.ts";
import { hashValue } from "../system/hash.ts";
import type { Job } from "./jobs.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export function parseShard(text: string): Shard {
  const [, index, count] = (/^\s*(\d{1,6})\s*\/\s*(\d{1,6})\s*$/.exec(text) ?? []).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new UsageError(`--shard is "${text}". Give I/N with I from 1 to N, such as 2/4.`);
}

interface RunKey {
  arm: string;
  task: string;
  rep: number;
}

// Not localeCompare: machines with other locales must agree.
function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/**
 * Gives the runs to the shards in turn, arm after arm. So each arm, each of its tasks and the whole
 * matrix are spread evenly, to within one run. The order of the matrix's lines plays no part.
 */
export function shareOf<Run extends RunKey>(runs: readonly Run[], { index, count }: Shard): Run[] {
  const sorted = [...runs].sort((a, b) =>
    compare(a.arm, b.arm) || compare(a.task, b.task) || a.rep - b.rep
  );
  const own = new Set(sorted.filter((_, position) => position % count === index - 1));
  return runs.filter((run) => own.has(run));
}

export interface PlanTerms extends Pick<Campaign, "tag" | "usdPerRun"> {
  settings: Pick<Settings, "jobs" | "budgetUsd">;
}

/** A shard gets its share of the runs, and the same share of the budget. */
export function planOf(
  jobs: readonly Job[],
  { tag, settings, usdPerRun }: PlanTerms,
  shard?: Shard,
): MatrixPlan {
  const { budgetUsd } = settings;
  const all = jobs.map(({ key, spec, rep }) => ({ key, task: spec.task.name, arm: spec.arm, rep }));
  const own = new Set(shard ? shareOf(all, shard) : all);
  const others = all.filter((run) => !own.has(run)).map(({ key }) => key);
  return {
    format: FORMAT,
    tag,
    lanes: settings.jobs,
    budget_usd: budgetUsd === undefined ? null : tidy(budgetUsd * own.size / all.length),
    usd_per_run: usdPerRun,
    started_at: Date.now(),
    runs: [...own].map(({ key, task, arm }) => ({ key, task, arm })),
    shard: shard && { ...shard, others },
  };
}

/** The same for all shards of one matrix. */
function matrixId({ tag, runs, shard }: MatrixPlan): string {
  return hashValue([
    tag,
    shard?.count,
    [...runs.map(({ key }) => key), ...shard?.others ?? []].sort(),
  ]);
}

/**
 * The latest plan, of this tag if one is given. Shards that share the folder are joined into one.
 */
export function readPlan(out: string, tag?: string): MatrixPlan | null {
  const plans = storedPlans(out).filter((plan) => tag === undefined || plan.tag === tag);
  const [latest] = plans;
  if (!latest?.shard) return latest ?? null;
  const shards = plans.filter((plan) => matrixId(plan) === matrixId(latest));
  const runs = shards.flatMap((plan) => plan.runs);
  const here = new Set(runs.map(({ key }) => key));
  const others = latest.shard.others.filter((key) => !here.has(key));
  return {
    ...latest,
    runs,
    lanes: shards.reduce((sum, { lanes }) => sum + lanes, 0),
    budget_usd: sumDollars(shards.map(({ budget_usd }) => budget_usd)),
    shard: { ...latest.shard, others },
  };
}
