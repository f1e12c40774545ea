import { TINY_TASK } from "./tiny_bench.ts";

/** Files that give the tiny bench more tasks, `greet2` and up, which differ only in their names. */
export function moreTasks(count: number): Record<string, unknown> {
  const names = Array.from({ length: count }, (_, index) => `greet${index + 2}`);
  return Object.fromEntries(names.flatMap((name) => [
    [`tasks/${name}.jsonc`, {
      ...TINY_TASK,
      brief: "hidden/greet/brief.md",
      reference: "reference/greet.patch",
    }],
    [`tasks/${name}.md`, `Make greet() use the name (${name}).\n`],
  ]));
}
