import type { Bench } from "../../bench/bench.ts";
import { originsOf } from "../../bench/origins.ts";
import type { Task } from "../../bench/task.ts";
import { loadMined, type MinedCommit, saveMined, textsHash } from "../../store/mined.ts";
import { type Reason, REASONS, type Rejection } from "./reasons.ts";

/** What came of each commit or feature that was built, so that none is built twice. */
export class MiningRecord {
  readonly #root: string;
  readonly #entries: Record<string, MinedCommit>;
  /** By its commits. A task that was renamed, or made by `task add`, is among them. */
  readonly #tasks = new Map<string, string>();

  constructor(bench: Bench, readonly options: string) {
    this.#root = bench.root;
    this.#entries = loadMined(bench.root);
    for (const name of bench.taskNames) this.#tasks.set(originsOf(bench, name).join(), name);
    for (const [commits, { task }] of Object.entries(this.#entries)) {
      if (task && bench.taskNames.includes(task)) this.#tasks.set(commits, task);
    }
  }

  taskOf(commits: readonly string[]): string | undefined {
    return this.#tasks.get(commits.join());
  }

  /** For commits that have no task. */
  rejectionOf(commits: readonly string[]): Rejection | undefined {
    const { task, expected, reason, detail, options } = this.#entries[commits.join()] ?? {};
    if (task && !expected) return { reason: "deleted", detail: task };
    if (!reason || !Object.hasOwn(REASONS, reason) || options !== this.options) return undefined;
    return { reason: reason as Reason, detail };
  }

  /** Comes before the task is in the bench, so that a kill cannot leave one that is not recorded. */
  expectTask(commits: readonly string[], task: Task): Promise<void> {
    return this.#keep(commits, { task: task.name, texts: textsHash(task), expected: true });
  }

  keepTask(commits: readonly string[]): Promise<void> {
    return this.#keep(commits, { ...this.#entries[commits.join()], expected: undefined });
  }

  keepRejection(commits: readonly string[], rejection: Rejection): Promise<void> {
    return this.#keep(commits, { ...rejection, options: this.options });
  }

  #keep(commits: readonly string[], entry: MinedCommit): Promise<void> {
    this.#entries[commits.join()] = entry;
    return saveMined(this.#root, commits.join(), entry);
  }
}
