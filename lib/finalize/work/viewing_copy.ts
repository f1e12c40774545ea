import { join, resolve } from "@std/path";
import type { Task } from "../../bench/task.ts";
import { ARTIFACTS, BUNDLE, RESULT, unbundle } from "./bundle.ts";
import { checkOutExactly } from "./exact_bytes.ts";
import { workFolder } from "../../runs/move.ts";
import { messageOf } from "../../system/errors.ts";
import { draftPath, remove } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { scratchRepo, writeBranch } from "../../system/git_folder.ts";
import { announce } from "../../system/progress.ts";
import { copyRepo, layOver } from "../../workspace/checkout.ts";
import { dependenciesFor } from "../../workspace/dependencies.ts";
import { placeDependencies } from "../../workspace/workspace.ts";
import { taskRepo } from "../../workspace/task_repo.ts";

/** work/<run>/, to look at. It is rebuilt from the run's folder, so it has none of the worker's hooks or config. */
export async function writeViewingCopy(
  folder: string,
  options: { task: Task; keepNodeModules?: boolean },
): Promise<void> {
  const { task, keepNodeModules } = options;
  const target = workFolder(folder);
  const draft = draftPath(target);
  try {
    const repo = await taskRepo(task);
    const gitDir = await scratchRepo(resolve(draft, ".git"), { bare: false, objectFolders: [] });
    const result = (await unbundle(resolve(folder, BUNDLE), gitDir, () => copyRepo(repo, gitDir)))
      .get(RESULT)!;
    writeBranch(gitDir, "main", result);
    await checkOutExactly(draft, result);
    await git(draft, ["reset", "-q", `${result}^`]);
    layOver(join(folder, ARTIFACTS), draft);
    remove(target);
    Deno.renameSync(draft, target);
    const dependencies = keepNodeModules ? await dependenciesFor(task, repo) : null;
    if (dependencies) {
      await placeDependencies(dependencies, { work: target, store: dependencies.store });
    }
  } catch (error) {
    remove(draft);
    announce(
      `warning: ${target} could not be made (${
        messageOf(error)
      }). The run's work.bundle has the work.`,
    );
  }
}
