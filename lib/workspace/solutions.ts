import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { Solution } from "../bench/task_schema.ts";
import { UsageError } from "../system/errors.ts";
import { isFolder } from "../system/files.ts";
import { git, tryGit } from "../system/git/git.ts";
import { commitIndex } from "../system/git/repo.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { readUserText } from "../system/user_text.ts";
import { borrowingRepo } from "./checkout.ts";
import { wholeSolution } from "./image/whole_solution.ts";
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
  /** The image of the container as the work left it, where that is what the task judges. */
  state?: string;
}

/** For each milestone, the patches of the reference solution. */
export function referencePatches(task: Task): string[][] {
  return task.milestones.map(({ reference }) => reference ? [reference] : []);
}

/** The reference's patches up to the solution's milestone, and there the solution's own. */
export function solutionPatches(task: Task, solution: Solution): string[][] {
  const reference = referencePatches(task).slice(0, solution.milestone ?? task.milestones.length);
  const beneath = solution.on === "reference" ? reference.at(-1) ?? [] : [];
  return [...reference.slice(0, -1), [...beneath, join(task.root, solution.patch)]];
}

async function applyToIndex(gitDir: string, patch: string): Promise<void> {
  const apply = ["apply", "--cached", "--whitespace=nowarn"];
  const asSaved = await tryGit(gitDir, [...apply, patch]);
  if (asSaved.code === 0) return;
  // Saving it on Windows may have changed the patch's line endings or encoding.
  const asText = await tryGit(gitDir, [...apply, "-"], { input: readUserText(patch) });
  if (asText.code === 0) return;
  const detail = lastLines(asSaved.stderr, 3);
  throw new UsageError(`${patch} does not apply. Make it anew with \`git diff\`.\n${detail}`);
}

async function readSolution(
  task: Task,
  path: string,
): Promise<{ patch: string | null; state?: string }> {
  if (task.container?.whole) return await wholeSolution(task);
  return { patch: task.container && isFolder(path) ? await solutionAsPatch(task, path) : path };
}

/** The task's base with the given patches applied, one list a milestone. */
export async function patchedSubmission(
  task: Task,
  patches: readonly string[][],
): Promise<Submission & Disposable> {
  const repo = await taskRepo(task);
  const scratch = tempFolder();
  try {
    const gitDir = await borrowingRepo(scratch.path, repo);
    await git(gitDir, ["read-tree", repo.commit]);
    const snapshots: string[] = [];
    let state: string | undefined;
    for (const list of patches) {
      for (const entry of list) {
        const solution = await readSolution(task, entry);
        state = solution.state;
        if (solution.patch) await applyToIndex(gitDir, solution.patch);
      }
      const parent = snapshots.at(-1) ?? repo.commit;
      snapshots.push(await commitIndex(gitDir, { parents: [parent], message: "Solution" }));
    }
    const isReference = JSON.stringify(patches) === JSON.stringify(referencePatches(task));
    return {
      gitDir,
      base: repo.commit,
      snapshots,
      isReference,
      state,
      [Symbol.dispose]: scratch[Symbol.dispose],
    };
  } catch (error) {
    scratch[Symbol.dispose]();
    throw error;
  }
}
