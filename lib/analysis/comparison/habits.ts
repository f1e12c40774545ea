// A workflow can lower its bill by doing less of what hidden tests do not check.

import type { Run } from "../dataset/dataset.ts";
import { keepsRule } from "./conventions.ts";

export const ASKS_THE_PO = "ask the PO no more";

function trustOf({ stored }: Run): Record<string, unknown> {
  return stored?.score.trust ?? {};
}

/** Where the stream does not show a run's edits, any run of the tests counts. */
function ranTests(run: Run): boolean {
  const { untested_finish: untested } = trustOf(run);
  if (typeof untested === "boolean") return !untested;
  return run.stored?.stages?.activities?.some(({ activity }) => activity === "running tests") ??
    false;
}

/** Each marks a run. Of a pair, the one with the lower mark has broken it. */
export const HABITS: Record<string, (run: Run) => number | boolean> = {
  "run the tests": ranTests,
  "write tests": (run) => Object(trustOf(run).footprint).test_lines > 0,
  "weaken no test": (run) => !trustOf(run).tests_weakened,
  [ASKS_THE_PO]: ({ turns }) => -(turns ?? 0),
};

export function isHabit(rule: string): boolean {
  return Object.hasOwn(HABITS, rule);
}

/** How well a run kept a habit or one of its config's rules. */
export function ruleMark(run: Run, rule: string): number {
  return Number(isHabit(rule) ? HABITS[rule](run) : keepsRule(run, rule) !== false);
}
