import type { Bench } from "../bench/bench.ts";
import { UsageError } from "../system/errors.ts";
import { columns } from "../system/text.ts";
import { type CheckLevel, checkLevel } from "../store/checked.ts";

interface TaskSummary {
  name: string;
  title: string;
  default: boolean;
  shape: string;
  milestones: number;
  requirements: number;
  reference: boolean;
  solutions: number;
  checked: CheckLevel;
}

export type TaskRow = TaskSummary | { name: string; problem: string };

const COLUMNS: Record<string, (task: TaskSummary) => string | number> = {
  "task": (task) => task.default ? `${task.name} (default)` : task.name,
  "shape": (task) => task.shape,
  "milestones": (task) => task.milestones,
  "requirements": (task) => task.requirements,
  "reference": (task) => task.reference ? "yes" : "no",
  "other solutions": (task) => task.solutions,
  "checked": (task) => task.checked,
  "title": (task) => task.title,
};

/** A task that cannot be read or run here is listed with the reason. */
export function listTasks(bench: Bench): TaskRow[] {
  return bench.taskNames.map((name) => {
    try {
      const task = bench.task(name);
      const { title, shape, milestones, solutions } = task;
      return {
        name,
        title,
        default: name === bench.defaultTask,
        shape,
        milestones: milestones.length,
        requirements: milestones.flatMap(({ requirements }) => requirements).length,
        reference: milestones.every(({ reference }) => reference !== null),
        solutions: solutions.length,
        checked: checkLevel(task),
      };
    } catch (error) {
      if (error instanceof UsageError) return { name, problem: error.message };
      throw error;
    }
  });
}

function cellsOf(row: TaskRow): string[] {
  if ("problem" in row) return [row.name, "refused"];
  return Object.values(COLUMNS).map((cell) => String(cell(row)));
}

export function taskTable(rows: readonly TaskRow[]): string {
  if (rows.length === 0) return "This bench has no task yet. `flowbench task add` makes one.";
  const problems = rows.flatMap((row) => "problem" in row ? [`\n${row.name}: ${row.problem}`] : []);
  return [columns([Object.keys(COLUMNS), ...rows.map(cellsOf)]), ...problems].join("\n");
}
