import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { Solution } from "../bench/task_schema.ts";
import { UsageError } from "../system/errors.ts";
import { isFolder } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { git, tryGit } from "../system/git.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { borrowingRepo } from "./checkout.ts";
import { solutionAsPatch } from "./solution_folder.ts";
import { taskRepo } from "./task_repo.ts";

/** Work to be scored: a bare repo with the base commit and the state after each milestone. */
export interface Submission {
  gitDir: string;
  base: string;
  snapshots: string[];
  /** Files that the worker left and git ignores. They are in no snapshot. */
  ignored?: string[];
  /** It is the task's own reference solution, which other work is compared with. */
  isReference?: boolean;
}

/** For each milestone, the patches of the reference solution. */
export function referencePatches(task: Task): string[][] {
  return task.milestones.map(({ reference }) => reference ? [reference] : []);
}

export function solutionPatches(task: Task, solution: Solution): string[][] {
  const patches = referencePatches(task).slice(0, solution.milestone ?? task.milestones.length);
  const last = patches.pop() ?? [];
  return [...patches, [
    ...solution.on === "reference" ? last : [],
    join(task.root, solution.patch),
  ]];
}

/** The task's base with the given patches applied, one list a milestone. */
export async function patchedSubmission(
  task: Task,
  patches: readonly string[][],
): Promise<Submission & Disposable> {
  const repo = await taskRepo(task);
  const scratch = tempFolder();
  try {
    const gitDir = await borrowingRepo(scratch.path, [repo.gitDir]);
    await git(gitDir, ["read-tree", repo.commit]);
    const snapshots: string[] = [];
    for (const list of patches) {
      for (const entry of list) {
        const patch = task.container && isFolder(entry)
          ? await solutionAsPatch(task, entry)
          : entry;
        const apply = (input?: string): ReturnType<typeof tryGit> =>
          tryGit(gitDir, ["apply", "--cached", "--whitespace=nowarn", input ? "-" : patch], {
            input,
          });
        const applied = await apply();
        // Saving it on Windows may have changed the patch's line endings or encoding.
        if (applied.code !== 0 && (await apply(readUserText(patch))).code !== 0) {
          throw new UsageError(
            `${patch} does not apply. Make it anew with \`git diff\`.\n${
              lastLines(applied.stderr, 3)
            }`,
          );
        }
      }
      const tree = await git(gitDir, ["write-tree"]);
      snapshots.push(
        await git(gitDir, [
          "commit-tree",
          tree,
          "-p",
          snapshots.at(-1) ?? repo.commit,
          "-m",
          "Solution",
        ]),
      );
    }
    const isReference = JSON.stringify(patches) === JSON.stringify(referencePatches(task));
    return {
      gitDir,
      base: repo.commit,
      snapshots,
      isReference,
      [Symbol.dispose]: scratch[Symbol.dispose],
    };
  } catch (error) {
    scratch[Symbol.dispose]();
    throw error;
  }
}
