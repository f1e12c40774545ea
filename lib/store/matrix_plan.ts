import { join } from "@std/path";
import { z } from "zod";
import { namesIn, remove, writeJson, writeText } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { format } from "./meta.ts";
import { liveFolder } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

/** What a matrix, or one shard of it, is to do. It is left in the folder for `status`. */
const planSchema = z.object({
  format,
  tag: z.string().nullable(),
  lanes: z.number(),
  /** Its runs are those of a decision, which may need far fewer. */
  stops_early: z.boolean().optional(),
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

const SKIPPED = "skipped-";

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
