import { join } from "@std/path";
import { z } from "zod";
import type { Bench } from "../../bench/bench.ts";
import { readJsonc } from "../../bench/jsonc_file.ts";
import { exists, readTextIfAny, writeJson } from "../../system/files.ts";
import { originOf } from "../add/origin.ts";
import { type Reason, REASONS, type Rejection } from "./reasons.ts";

export const RECORD_FILE = "mined.json";

const entrySchema = z.object({
  task: z.string().optional(),
  reason: z.string().optional(),
  detail: z.string().optional(),
  /** A hash of the options that it was built with. Other options may have more luck. */
  options: z.string().optional(),
});

const recordSchema = z.object({ format: z.literal(1), commits: z.record(z.string(), entrySchema) });

type Entry = z.infer<typeof entrySchema>;

/** What came of each commit that was built, so that none is built twice. */
export class MiningRecord {
  readonly #path: string;
  readonly #commits: Record<string, Entry>;
  /** By commit. A task that was renamed, or made by `task add`, is among them. */
  readonly #tasks = new Map<string, string>();

  constructor(bench: Bench, readonly options: string) {
    this.#path = join(bench.root, RECORD_FILE);
    this.#commits = exists(this.#path) ? readJsonc(this.#path, recordSchema).commits : {};
    for (const name of bench.taskNames) {
      const commit = originOf(readTextIfAny(join(bench.root, "tasks", `${name}.jsonc`)) ?? "");
      if (commit) this.#tasks.set(commit, name);
    }
    for (const [commit, { task }] of Object.entries(this.#commits)) {
      if (task && bench.taskNames.includes(task)) this.#tasks.set(commit, task);
    }
  }

  taskOf(commit: string): string | undefined {
    return this.#tasks.get(commit);
  }

  /** For a commit that has no task. */
  rejectionOf(commit: string): Rejection | undefined {
    const { task, reason, detail, options } = this.#commits[commit] ?? {};
    if (task) return { reason: "deleted", detail: task };
    if (!reason || !Object.hasOwn(REASONS, reason) || options !== this.options) return undefined;
    return { reason: reason as Reason, detail };
  }

  keep(commit: string, outcome: { task: string } | Rejection): void {
    this.#commits[commit] = "task" in outcome ? outcome : { ...outcome, options: this.options };
    writeJson(this.#path, { format: 1, commits: this.#commits });
  }
}
