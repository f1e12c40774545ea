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
