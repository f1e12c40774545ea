import type { Run } from "./dataset.ts";

export interface Solved {
  /** The keys of the tasks that some run has passed, whatever its tag. A table has none. */
  solved?: string[];
}

/** A pass proves nothing of a task whose prompt, brief or oracle has since been edited. */
export function taskKey({ task, stored }: Run): string {
  const { prompt, brief } = stored?.meta.conditions ?? {};
  return JSON.stringify([task, prompt, brief, stored?.score.oracle_hash]);
}

/** A rehearsal applies the reference, which says nothing of a live run. */
export function solvedTasks(runs: readonly Run[], rehearsal: boolean): string[] {
  const passes = runs.filter((run) => run.passed && run.stored?.meta.rehearsal === rehearsal);
  return [...new Set(passes.map(taskKey))];
}
