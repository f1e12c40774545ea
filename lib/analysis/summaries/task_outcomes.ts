import { groupBy } from "../../system/collections.ts";
import { least, most } from "../../stats/summary.ts";
import type { Cell } from "./cells.ts";

/** How every arm did on one task. */
export interface TaskOutcome {
  task: string;
  /** The baseline's comes first, if it ran the task. */
  cells: Cell[];
  /** The highest pass rate minus the lowest. The arms disagree if it is above 0. */
  gap: number;
}

/** The tasks on which the arms disagree most come first. */
export function taskOutcomes(all: readonly Cell[]): TaskOutcome[] {
  const outcomes = [...groupBy(all, (cell) => cell.task)].map(([task, cells]) => {
    const rates = cells.map((cell) => cell.pass_rate);
    return { task, cells, gap: most(rates) - least(rates) };
  });
  return outcomes.sort((a, b) => b.gap - a.gap);
}
