// work/<run>/ is a run's work to look at. It is made from what is stored, so it has none of the
// worker's hooks or git config.
import { join, resolve } from "@std/path";
import type { Task } from "../../bench/task.ts";
import { workFolder } from "../../runs/move.ts";
import { RUN_FILES, type StoredRun } from "../../runs/stored_run.ts";
import { messageOf } from "../../system/errors.ts";
import { copyFiles, draftPath, remove } from "../../system/files.ts";
import { readCommit, resetIndex } from "../../system/git_commit.ts";
import { readBranch, scratchRepo, writeBranch } from "../../system/git_folder.ts";
import { announce } from "../../system/progress.ts";
import { copyRepo, layOver } from "../../workspace/checkout.ts";
import { dependenciesFor } from "../../workspace/dependencies.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { placeDependencies } from "../../workspace/place_dependencies.ts";
import { RESULT_BRANCH, type StoredWork } from "./bundle.ts";
import { checkOutExactly } from "./exact_bytes.ts";

export interface ViewingOptions {
  task: Task;
  work: StoredWork;
  keepNodeModules?: boolean;
}

/** The worker's commits are the history, and what it left uncommitted is uncommitted again. */
async function checkOutResult(folder: string, { task, work }: ViewingOptions): Promise<void> {
  const gitDir = await scratchRepo(resolve(folder, ".git"), { bare: false, objectFolders: [] });
  if (work.needsTaskRepo) await copyRepo(await taskRepo(task), gitDir);
  copyFiles(join(work.gitDir, "objects/pack"), join(gitDir, "objects/pack"));
  const result = readBranch(work.gitDir, RESULT_BRANCH) as string;
  const [head] = (await readCommit(gitDir, result)).parents;
  writeBranch(gitDir, "main", head);
  await checkOutExactly(folder, result);
  await resetIndex(gitDir, head);
}

/** A failure is only a warning, since the run itself is whole. */
export async function writeViewingCopy(run: StoredRun, options: ViewingOptions): Promise<void> {
  const { task, keepNodeModules } = options;
  const target = workFolder(run.folder);
  const draft = draftPath(target);
  try {
    await checkOutResult(draft, options);
    layOver(run.paths.artifacts, draft);
    remove(target);
    Deno.renameSync(draft, target);
    const dependencies = keepNodeModules && await dependenciesFor(task, await taskRepo(task));
    if (dependencies) {
      await placeDependencies(dependencies, { work: target, store: dependencies.store });
    }
  } catch (error) {
    remove(draft);
    announce(
      `warning: ${target} could not be made (${messageOf(error)}). ` +
        `The run's ${RUN_FILES.bundle} has the work.`,
    );
  }
}
