import { join } from "@std/path";

/** observer.mjs reads these two. */
export const JOURNAL_VARIABLE = "FLOWBENCH_JOURNAL";
export const STEPS_VARIABLE = "FLOWBENCH_TURN_STEPS";

export function observerPath(home: string): string {
  return join(home, ".flowbench", "observer.js");
}
