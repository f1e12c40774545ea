// mined.json, in the bench: what came of each commit that `mine` built, and which words no one wrote.

import { join } from "@std/path";
import { z } from "zod";
import type { Bench } from "../bench/bench.ts";
import { readJsonc } from "../bench/jsonc_file.ts";
import type { Task } from "../bench/task.ts";
import { exists, writeJson } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { withFolderLock } from "../system/lock.ts";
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
  /** By commit. A feature is under all its commits, with commas between them. */
  commits: z.record(z.string(), entrySchema),
  /** The `texts` of the tasks that `task add` made. */
  added: z.array(z.string()).optional(),
});

export type MinedCommit = z.infer<typeof entrySchema>;

type MinedFile = z.infer<typeof recordSchema>;

function load(benchRoot: string): MinedFile {
  const path = join(benchRoot, RECORD_FILE);
  return exists(path) ? readJsonc(path, recordSchema) : { format: FORMAT, commits: {} };
}

/** `mine` and `task add` may be at work together. */
function update(benchRoot: string, change: (file: MinedFile) => MinedFile): Promise<void> {
  return withFolderLock("mined", benchRoot, () => {
    writeJson(join(benchRoot, RECORD_FILE), change(load(benchRoot)));
  });
}

export function loadMined(benchRoot: string): Record<string, MinedCommit> {
  return load(benchRoot).commits;
}

export function saveMined(benchRoot: string, key: string, entry: MinedCommit): Promise<void> {
  return update(benchRoot, (file) => ({ ...file, commits: { ...file.commits, [key]: entry } }));
}

export function textsHash({ hashes }: Task): string {
  return hashValue([hashes.prompt, hashes.brief]);
}

/** For a task of `task add` whose prompt and brief no person has written. */
export function noteAdded(benchRoot: string, task: Task): Promise<void> {
  return update(benchRoot, (file) => ({ ...file, added: [...file.added ?? [], textsHash(task)] }));
}

/** The tasks whose prompt and brief are as they were made: neither edited nor drafted. */
export function untouchedTasks(bench: Bench, names: readonly string[]): Task[] {
  const { commits, added = [] } = load(bench.root);
  const made = new Set([...added, ...Object.values(commits).map(({ texts }) => texts)]);
  return names.map((name) => bench.task(name)).filter((task) => made.has(textsHash(task)));
}
