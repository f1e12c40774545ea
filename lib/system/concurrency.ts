/**
 * Like `Promise.all`, but waits for every step even when one fails.
 * Nothing is then still at work when the caller cleans up.
 */
export async function allEnded<T extends readonly unknown[] | []>(
  steps: T,
): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(steps);
  return await Promise.all(steps);
}

/** Starts the steps in order, `lanes` at a time, and gives their results in that order. */
export async function inLanes<T>(
  lanes: number,
  steps: readonly (() => T | Promise<T>)[],
): Promise<T[]> {
  const results: T[] = [];
  // The lanes share one iterator, so each step is taken once.
  const waiting = [...steps].entries();
  const lane = async (): Promise<void> => {
    for (const [index, step] of waiting) results[index] = await step();
  };
  await allEnded(Array.from({ length: lanes }, lane));
  return results;
}
