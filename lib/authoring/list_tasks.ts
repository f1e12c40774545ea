import type { Bench } from "../bench/bench.ts";
import { UsageError } from "../system/errors.ts";
import { columns } from "../system/text.ts";

export type TaskRow =
  | { name: string; problem: string }
  | {
    name: string;
    title: string;
    default: boolean;
    shape: string;
    milestones: number;
    requirements: number;
    reference: boolean;
    solutions: number;
  };

/** A task that cannot be read or run here is listed with the reason. */
export function listTasks(bench: Bench): TaskRow[] {
  return bench.taskNames.map((name) => {
    try {
      const { title, shape, milestones, solutions } = bench.task(name);
      return {
        name,
        title,
        default: name === bench.defaultTask,
        shape,
        milestones: milestones.length,
        requirements: milestones.flatMap(({ requirements }) => requirements).length,
        reference: milestones.every(({ reference }) => reference !== null),
        solutions: solutions.length,
      };
    } catch (error) {
      if (error instanceof UsageError) return { name, problem: error.message };
      throw error;
    }
  });
}

export function taskTable(rows: readonly TaskRow[]): string {
  if (rows.length === 0) return "This bench has no task yet. `flowbench task add` makes one.";
  const cells = rows.map((row) =>
    "problem" in row ? [row.name, "refused"] : [
      `${row.name}${row.default ? " (default)" : ""}`,
      ...[
        row.shape,
        row.milestones,
        row.requirements,
        row.reference ? "yes" : "no",
        row.solutions,
        row.title,
      ].map(
        String,
      ),
    ]
  );
  const heading = [
    "task",
    "shape",
    "milestones",
    "requirements",
    "reference",
    "other solutions",
    "title",
  ];
  const problems = rows.flatMap((row) => "problem" in row ? [`\n${row.name}: ${row.problem}`] : []);
  return [columns([heading, ...cells]), ...problems].join("\n");
}
