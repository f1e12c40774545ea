/**
 * The worker's findings, less those that the reference solution has too: a task cannot ask for
 * more care than its own solution takes. Each of the reference's excuses at most one.
 */
export function beyondReference<T>(
  ofWorker: readonly T[],
  ofReference: readonly T[],
  excuses: (theirs: T, ours: T) => boolean,
): T[] {
  const unused = [...ofReference];
  return ofWorker.filter((ours) => {
    const index = unused.findIndex((theirs) => excuses(theirs, ours));
    if (index >= 0) unused.splice(index, 1);
    return index < 0;
  });
}
