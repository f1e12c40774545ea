import { join } from "@std/path";
import type { Action } from "../../agents/dialect.ts";
import type { Task } from "../../bench/task.ts";
import { changesBetween } from "../../system/git/diff.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { isRegularFile } from "../../system/git/tree.ts";
import { solveScript } from "../../workspace/image/whole_solution.ts";
import { patchedSubmission, referencePatches } from "../../workspace/solutions.ts";

/** The rehearsed worker needs it for what an edit tool cannot write. */
export const REHEARSAL_COMMANDS = ["git apply"];

const PATCH_FILE = "change.patch";
/** Above this, several files are written in one step, to stay inside the step cap. */
const MOST_EDIT_STEPS = 20;

async function changeSteps(
  gitDir: string,
  range: [string, string],
  work: string,
): Promise<Action[][]> {
  const reads: Action[] = [];
  const writes: Action[] = [];
  // An edit tool cannot write binary files, modes or deletions, and may refuse dotfiles.
  const patched: string[] = [];
  for (const { path, oldMode, mode } of await changesBetween(gitDir, range)) {
    const keepsMode = mode !== null && isRegularFile({ mode }) && mode === (oldMode ?? "100644");
    const blob = ["cat-file", "blob", `${range[1]}:${path}`];
    const content = keepsMode ? (await tryGit(gitDir, blob)).stdout : "\0";
    if (/[\0\r\uFFFD\uFEFF]/.test(content) || path.startsWith(".")) {
      patched.push(path);
      continue;
    }
    if (oldMode !== null) reads.push({ do: "read", path: join(work, path) });
    writes.push({ do: "write", path: join(work, path), content });
  }
  const size = Math.ceil(writes.length / MOST_EDIT_STEPS);
  const steps = [
    reads,
    ...writes.flatMap((_, index) => index % size === 0 ? [writes.slice(index, index + size)] : []),
  ];
  if (patched.length > 0) {
    const diff = ["--literal-pathspecs", "diff", "--binary", "--no-renames"];
    const content = await git(gitDir, [...diff, ...range, "--", ...patched]) + "\n";
    steps.push([{ do: "write", path: join(work, PATCH_FILE), content }]);
    steps.push([{ do: "shell", command: `git apply ${PATCH_FILE}` }]);
    steps.push([{ do: "shell", command: `rm ${PATCH_FILE}` }]);
  }
  return steps.filter((step) => step.length > 0);
}

/** For each milestone, the tool calls that make its patches, one list a model call. */
export async function solutionSteps(
  task: Task,
  options: { work: string; patches?: readonly string[][] },
): Promise<Action[][][]> {
  if (task.container?.whole && task.milestones[0].reference) {
    return [[[{ do: "shell", command: `bash ${solveScript(task)}` }]]];
  }
  using solution = await patchedSubmission(task, options.patches ?? referencePatches(task));
  const commits = [solution.base, ...solution.snapshots];
  return await Promise.all(
    solution.snapshots.map((commit, index) =>
      changeSteps(solution.gitDir, [commits[index], commit], options.work)
    ),
  );
}
