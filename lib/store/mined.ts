// mined.json, in the bench: what came of each commit that `mine` built.

import { join } from "@std/path";
import { z } from "zod";
import { readJsonc } from "../bench/jsonc_file.ts";
import { exists, writeJson } from "../system/files.ts";
import { FORMAT } from "./meta.ts";

const RECORD_FILE = "mined.json";

const entrySchema = z.object({
  task: z.string().optional(),
  /** A hash of the prompt and the brief that it was mined with. */
  texts: z.string().optional(),
  /** The task was about to be written. If the bench lacks it, nobody deleted it. */
  expected: z.boolean().optional(),
  reason: z.string().optional(),
  detail: z.string().optional(),
  /** A hash of the options that it was built with. Other options may have more luck. */
  options: z.string().optional(),
});

const recordSchema = z.object({
  format: z.literal(FORMAT),
  commits: z.record(z.string(), entrySchema),
});

export type MinedCommit = z.infer<typeof entrySchema>;

/** By commit. */
export function loadMined(benchRoot: string): Record<string, MinedCommit> {
  const path = join(benchRoot, RECORD_FILE);
  return exists(path) ? readJsonc(path, recordSchema).commits : {};
}

export function saveMined(benchRoot: string, commits: Record<string, MinedCommit>): void {
  writeJson(join(benchRoot, RECORD_FILE), { format: FORMAT, commits });
}
