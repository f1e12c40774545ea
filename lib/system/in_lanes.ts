import { allEnded } from "./all_ended.ts";

/** Starts the steps in order, `lanes` at a time, and gives their results in that order. */
export async function inLanes<T>(
  lanes: number,
  steps: readonly (() => T | Promise<T>)[],
): Promise<T[]> {
  const results: T[] = [];
  const waiting = [...steps.entries()];
  const lane = async (): Promise<void> => {
    for (let next; (next = waiting.shift());) results[next[0]] = await next[1]();
  };
  await allEnded(Array.from({ length: lanes }, lane));
  return results;
}
