import { UsageError } from "../system/errors.ts";
import { matchName, unknownName } from "../system/suggest.ts";
import type { Bench } from "./bench.ts";
import type { Task } from "./task.ts";

/** Whether a word stands for a set of tasks, as `*` and `@LABEL` do. */
export function isTaskSet(word: string | undefined): boolean {
  return word === "*" || Boolean(word?.startsWith("@"));
}

/** The tasks that a name, `*` or `@LABEL` stands for. With no word, the default task. */
export function selectTasks(bench: Bench, word?: string): Task[] {
  if (!word || !isTaskSet(word)) return [bench.task(word)];
  // With no task, `bench.task` says how to make one.
  if (bench.taskNames.length === 0) return [bench.task()];
  const all = bench.taskNames.map((name) => bench.task(name));
  if (word === "*") return all;
  const label = word.slice(1);
  const labelled = all.filter(({ labels }) => matchName(label, labels) !== undefined);
  if (labelled.length > 0) return labelled;
  const known = [...new Set(all.flatMap(({ labels }) => labels))].sort();
  throw new UsageError(unknownName("label", label, known));
}
