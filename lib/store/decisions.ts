import { z } from "zod";
import { writeJson } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { FORMAT, format } from "./meta.ts";
import { migrateDecision } from "./migrate.ts";
import { outPath } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

export const GOALS = ["better", "cheaper", "no-worse"] as const;

export type Goal = typeof GOALS[number];

/** The smallest saving worth having. */
export const DEFAULT_SAVING = 0.2;

const hashes = z.record(z.string(), z.string());

const termsSchema = z.object({
  registered_at: z.iso.datetime({ offset: true }),
  tag: z.string().nullable(),
  /** Arms. */
  baseline: z.string(),
  candidates: z.array(z.string()).min(1),
  tasks: z.array(z.string()).min(1),
  goal: z.enum(GOALS),
  gap: z.number().gt(0).lt(1),
  saving: z.number().gt(0).lt(1).optional(),
  seed: z.int(),
  /** It reads none of the baseline's earlier runs. */
  fresh: z.boolean().optional(),
  /** At the start. It alone may change. */
  budget_usd: z.number(),
  /** By arm, the reps before its first round: earlier runs, which the decision does not read. */
  skipped_reps: z.record(z.string(), z.int().min(0)),
  inputs: z.object({
    tasks: z.record(z.string(), hashes),
    packs: hashes,
    configs: z.record(z.string(), hashes).optional(),
  }),
}).transform((terms) => migrateDecision(terms));

/** What `decide` freezes before its first run. */
export type Terms = z.infer<typeof termsSchema>;

const fileSchema = z.object({ format, registered: z.array(termsSchema) });

/** Of every tag. */
export function allTerms(out: string): Terms[] {
  return readStored(outPath(out, "decisions"), fileSchema)?.registered ?? [];
}

/** The terms of each `decide` of a campaign, the oldest first. */
export function loadTerms(out: string, tag: string | null): Terms[] {
  return allTerms(out).filter((terms) => terms.tag === tag);
}

/** Adds the terms, or replaces those of the same decision. Call it under the runs lock. */
export function saveTerms(out: string, terms: Terms): void {
  const registered = allTerms(out);
  const place = registered.findIndex(({ registered_at, tag }) =>
    registered_at === terms.registered_at && tag === terms.tag
  );
  registered[place < 0 ? registered.length : place] = terms;
  writeJson(outPath(out, "decisions"), { format: FORMAT, registered });
}

export function armsIn({ baseline, candidates }: Pick<Terms, "baseline" | "candidates">): string[] {
  return [baseline, ...candidates];
}

/** Marks the runs that a decision makes. It changes when an arm is begun anew. */
export function decisionName({ registered_at, skipped_reps }: Terms): string {
  return hashValue([registered_at, skipped_reps]);
}
