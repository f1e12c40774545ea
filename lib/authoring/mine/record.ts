import { join } from "@std/path";
import type { Bench } from "../../bench/bench.ts";
import type { Task } from "../../bench/task.ts";
import { loadMined, type MinedCommit, saveMined } from "../../store/mined.ts";
import { readTextIfAny } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { originOf } from "../add/task_file.ts";
import { type Reason, REASONS, type Rejection } from "./reasons.ts";

function textsOf({ hashes }: Task): string {
  return hashValue([hashes.prompt, hashes.brief]);
}

/** What came of each commit that was built, so that none is built twice. */
export class MiningRecord {
  readonly #root: string;
  readonly #commits: Record<string, MinedCommit>;
  /** By commit. A task that was renamed, or made by `task add`, is among them. */
  readonly #tasks = new Map<string, string>();

  constructor(bench: Bench, readonly options: string) {
    this.#root = bench.root;
    this.#commits = loadMined(bench.root);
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
    const { task, expected, reason, detail, options } = this.#commits[commit] ?? {};
    if (task && !expected) return { reason: "deleted", detail: task };
    if (!reason || !Object.hasOwn(REASONS, reason) || options !== this.options) return undefined;
    return { reason: reason as Reason, detail };
  }

  /** Whether a task's prompt and brief are as they were mined: neither edited nor drafted. */
  isUnedited(commit: string, task: Task): boolean {
    return this.#commits[commit]?.texts === textsOf(task);
  }

  /** Comes before the task is in the bench, so that a kill cannot leave one that is not recorded. */
  expectTask(commit: string, task: Task): void {
    this.#keep(commit, { task: task.name, texts: textsOf(task), expected: true });
  }

  keepTask(commit: string): void {
    this.#keep(commit, { ...this.#commits[commit], expected: undefined });
  }

  keepRejection(commit: string, rejection: Rejection): void {
    this.#keep(commit, { ...rejection, options: this.options });
  }

  #keep(commit: string, entry: MinedCommit): void {
    this.#commits[commit] = entry;
    saveMined(this.#root, this.#commits);
  }
}
