import { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { writeJson } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { FORMAT, format } from "./meta.ts";
import { migrateDecision } from "./migrate.ts";
import { outPath } from "./out_folder.ts";
import { RunIndex } from "./run_index.ts";
import { readStored } from "./stored_json.ts";

export const GOALS = ["better", "cheaper", "no-worse"] as const;

export type Goal = typeof GOALS[number];

/** The smallest saving worth having. */
export const DEFAULT_SAVING = 0.2;

const hashes = z.record(z.string(), z.string());

/** The stored runs that are the baseline of `decide --since`. */
const sinceSchema = z.object({
  decision: z.int().min(1),
  /** Under which they are stored. */
  arm: z.string(),
  /** One for each pair, in order. */
  runs: z.array(z.object({ tag: z.string().nullable(), task: z.string(), rep: z.int() })).min(1),
});

/** A task whose answer a config's own text gives away. */
const leftOutSchema = z.object({ task: z.string(), config: z.string(), reason: z.string() });

export type Since = z.infer<typeof sinceSchema>;
export type LeftOutTask = z.infer<typeof leftOutSchema>;

const termsSchema = z.object({
  registered_at: z.iso.datetime({ offset: true }),
  tag: z.string().nullable(),
  /** The user's `--tag`, where `--again` or `--since` gave the campaign a tag of its own. */
  series: z.string().nullable().optional(),
  /** In such a campaign, the budget that it had when it last gave its report. */
  reported_at_usd: z.number().optional(),
  since: sinceSchema.optional(),
  /** Arms. */
  baseline: z.string(),
  candidates: z.array(z.string()).min(1),
  tasks: z.array(z.string()).min(1),
  left_out: z.array(leftOutSchema).optional(),
  goal: z.enum(GOALS),
  /** The rules that a candidate must keep as well as the baseline does. */
  keep: z.array(z.string()).optional(),
  /** How many candidates had been tested on these held-out tasks before. */
  earlier_tests: z.int().min(0).optional(),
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
export type Terms = z.infer<typeof termsSchema> & {
  /** Its place in the folder's file, from 1. */
  id: number;
};

const fileSchema = z.object({ format, registered: z.array(termsSchema) });

/** Of every tag. */
export function allTerms(out: string): Terms[] {
  const registered = readStored(outPath(out, "decisions"), fileSchema)?.registered ?? [];
  return registered.map((terms, index) => ({ ...terms, id: index + 1 }));
}

/** The terms of each `decide` of a campaign, the oldest first. */
export function loadTerms(out: string, tag: string | null): Terms[] {
  return allTerms(out).filter((terms) => terms.tag === tag);
}

/** The decisions of a tag, with those that `--again` and `--since` began under it. */
export function seriesOf(decisions: readonly Terms[], tag: string | null): Terms[] {
  return decisions.filter((terms) => terms.tag === tag || terms.series === tag);
}

/** Of a tag's campaign and those that were begun under it, the one with the latest run. */
export function latestTag(out: string, tag: string | null): string | null {
  const tags = new Set([tag, ...seriesOf(allTerms(out), tag).map((terms) => terms.tag)]);
  if (tags.size === 1) return tag;
  const metas = new RunIndex(out).list().map(({ meta }) => meta)
    .filter((meta) => tags.has(meta.tag))
    .sort((a, b) => b.started_at.localeCompare(a.started_at));
  return metas.length > 0 ? metas[0].tag : tag;
}

/** The decision that a flag names by its number in `history`. */
export function decisionNamed(out: string, flag: string, text: string): Terms {
  const decisions = allTerms(out);
  const found = decisions.find(({ id }) => `${id}` === text.trim().replace(/^#/, ""));
  if (found) return found;
  const wayOut = decisions.length === 0
    ? `${out} holds no decision. Give the --out that it was made in`
    : `Give a number from 1 to ${decisions.length}, as \`flowbench history\` lists them`;
  throw new UsageError(`--${flag} is "${text}". ${wayOut}.`);
}

/** Adds the terms, or replaces those of the same decision. Call it under the runs lock. */
export function saveTerms(out: string, terms: Terms): void {
  const registered = allTerms(out);
  const place = registered.findIndex(({ registered_at, tag }) =>
    registered_at === terms.registered_at && tag === terms.tag
  );
  registered[place < 0 ? registered.length : place] = terms;
  writeJson(outPath(out, "decisions"), {
    format: FORMAT,
    registered: registered.map(({ id: _, ...stored }) => stored),
  });
}

export function armsIn({ baseline, candidates }: Pick<Terms, "baseline" | "candidates">): string[] {
  return [baseline, ...candidates];
}

/** The arms that it makes runs of. */
export function armsToRun(terms: Pick<Terms, "baseline" | "candidates" | "since">): string[] {
  return terms.since ? terms.candidates : armsIn(terms);
}

/** Marks the runs that a decision makes. It changes when an arm is begun anew. */
export function decisionName({ registered_at, skipped_reps }: Terms): string {
  return hashValue([registered_at, skipped_reps]);
}
