import type { Task } from "../bench/task.ts";
import { UsageError } from "../system/errors.ts";
import { patchedSubmission, referencePatches, type Submission } from "../workspace/solutions.ts";

/**
 * The reference solution, to judge a worker beside; null if the task has none that applies here.
 * A solve.sh may not work offline. That must not leave only the failing runs unscored.
 */
export async function referenceSubmission(task: Task): Promise<(Submission & Disposable) | null> {
  if (task.milestones.some(({ reference }) => reference === null)) return null;
  try {
    return await patchedSubmission(task, referencePatches(task));
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}
