import { GREP_TASK, TINY_TASK } from "./tiny_bench.ts";

/** Files that give the tiny bench more tasks, `greet2` and up, which differ only in their names. */
export function moreTasks(count: number, task: object = TINY_TASK): Record<string, unknown> {
  const names = Array.from({ length: count }, (_, index) => `greet${index + 2}`);
  return Object.fromEntries(names.flatMap((name) => [
    [`tasks/${name}.jsonc`, {
      ...task,
      brief: "hidden/greet/brief.md",
      reference: "reference/greet.patch",
    }],
    [`tasks/${name}.md`, `Make greet() use the name (${name}).\n`],
  ]));
}

/** Files that give the tiny bench this many tasks in all, each of them `GREP_TASK`. */
export function grepTasks(count: number): Record<string, unknown> {
  return { "tasks/greet.jsonc": GREP_TASK, ...moreTasks(count - 1, GREP_TASK) };
}
