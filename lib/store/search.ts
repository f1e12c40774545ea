// What `ablate` and `improve` have settled so far, so that a resumed search goes on with the same.

import { join } from "@std/path";
import { z } from "zod";
import { makeFolder, writeJson } from "../system/files.ts";
import { withFolderLock } from "../system/lock.ts";
import { FORMAT, format } from "./meta.ts";
import type { CampaignFolder } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

const candidateSchema = z.object({
  /** The candidate config's. */
  name: z.string(),
  kind: z.enum(["never fired", "dear", "combined", "effort", "edit"]),
  /** The parts that it leaves out, beyond those that the whole config does. */
  without: z.array(z.string()),
  effort: z.string().optional(),
  /** An edit's new texts, by `instructions.md` or `packs/PACK/PATH`. */
  files: z.record(z.string(), z.string()).optional(),
  diff: z.string().optional(),
  reason: z.string().optional(),
  /** Why it was not taken further, if it was not. */
  dropped: z.string().optional(),
  /** Against the whole config, on the open tasks. It shows nothing. */
  screen: z.object({ pairs: z.int(), bill_ratio: z.number().nullable(), difference: z.number() })
    .optional(),
});

const splitSchema = z.object({
  /** Tells this search from any other that uses the same holdout. */
  id: z.string(),
  /** A hash of the config and the terms that it began with. */
  terms: z.string(),
  open: z.array(z.string()),
  holdout: z.array(z.string()),
});

export type Candidate = z.infer<typeof candidateSchema>;
export type Split = z.infer<typeof splitSchema>;

const searchSchema = z.object({
  split: splitSchema.optional(),
  /** Every candidate is stored under this key, whatever its kind. */
  cuts: z.array(candidateSchema).optional(),
  screened: z.boolean().optional(),
});

export type SearchState = z.infer<typeof searchSchema>;

function searchPath({ out, tag }: CampaignFolder): string {
  return join(out, tag ? `cuts-${tag}.json` : "cuts.json");
}

export function loadSearch(campaign: CampaignFolder): SearchState {
  return readStored(searchPath(campaign), searchSchema.extend({ format })) ?? {};
}

export function saveSearch(campaign: CampaignFolder, change: SearchState): void {
  writeJson(searchPath(campaign), { format: FORMAT, ...loadSearch(campaign), ...change });
}

const memorySchema = z.object({
  format,
  /** The tasks that a search has learnt from, and their commits. They are never held out again. */
  opened: z.array(z.string()),
  /** Each finalist that was put to a holdout, oldest first. */
  tests: z.array(
    z.object({ search: z.string(), candidate: z.string(), tasks: z.array(z.string()) }),
  ),
});

export type HoldoutMemory = z.infer<typeof memorySchema>;

function memoryPath(root: string): string {
  return join(root, "checked", "holdout", "uses.json");
}

export function loadHoldoutMemory(root: string): HoldoutMemory {
  return readStored(memoryPath(root), memorySchema) ?? { format: FORMAT, opened: [], tests: [] };
}

export function changeHoldoutMemory<T>(
  root: string,
  change: (memory: HoldoutMemory) => T,
): Promise<T> {
  return withFolderLock("holdout", makeFolder(root), () => {
    const memory = loadHoldoutMemory(root);
    const result = change(memory);
    writeJson(memoryPath(root), memory);
    return result;
  });
}
