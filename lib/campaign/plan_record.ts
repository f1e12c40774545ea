import { join } from "@std/path";
import { z } from "zod";
import { sumDollars, tidy } from "../accounting/money.ts";
import type { Settings } from "../bench/settings.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { liveFolder } from "../store/lease.ts";
import { FORMAT, format } from "../store/meta.ts";
import { readStored } from "../store/stored_json.ts";
import { namesIn, remove, writeJson, writeText } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import type { Job } from "./jobs.ts";
import { type Shard, shareOf } from "./shard.ts";

/** What a matrix, or one shard of it, is to do. It is left in the folder for `status`. */
const planSchema = z.object({
  format,
  tag: z.string().nullable(),
  lanes: z.number(),
  budget_usd: z.number().nullable(),
  /** What a run of unknown cost counts as, while no price is known. */
  usd_per_run: z.number().optional(),
  started_at: z.number(),
  runs: z.array(z.object({ key: z.string(), task: z.string(), arm: z.string() })),
  /** `others` are the keys of the other shards' runs, whose spend is not this shard's. */
  shard: z.object({ index: z.number(), count: z.number(), others: z.array(z.string()) }).optional(),
  slurm_job: z.string().optional(),
});

export type MatrixPlan = z.infer<typeof planSchema>;

export interface PlanTerms extends Pick<Campaign, "tag" | "usdPerRun"> {
  settings: Pick<Settings, "jobs" | "budgetUsd">;
}

const SKIPPED = "skipped-";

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

export function planPath(out: string, { tag, shard }: MatrixPlan): string {
  return join(liveFolder(out), `matrix-${hashValue(tag)}${shard ? `-${shard.index}` : ""}.json`);
}

/** Call it under the runs lock. */
export function recordPlan(out: string, plan: MatrixPlan): void {
  writeJson(planPath(out, plan), plan);
  const skipped = skippedKeys(out);
  for (const { key } of plan.runs) {
    if (skipped.has(key)) remove(join(liveFolder(out), SKIPPED + key));
  }
}

/** Records that the schedule does not need this run. */
export function markSkipped(out: string, key: string): void {
  writeText(join(liveFolder(out), SKIPPED + key), "");
}

export function skippedKeys(out: string): Set<string> {
  const marks = namesIn(liveFolder(out)).filter((name) => name.startsWith(SKIPPED));
  return new Set(marks.map((name) => name.slice(SKIPPED.length)));
}

/** The latest first. */
export function storedPlans(out: string): MatrixPlan[] {
  return namesIn(liveFolder(out)).filter((name) => name.startsWith("matrix-"))
    .flatMap((name) => readStored(join(liveFolder(out), name), planSchema) ?? [])
    .sort((a, b) => b.started_at - a.started_at);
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
