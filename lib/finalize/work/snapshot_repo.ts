import { join } from "@std/path";
import { agentNamed } from "../../agents/registry.ts";
import type { Task } from "../../bench/task.ts";
import type { SnapshotRepo } from "./snapshot.ts";
import type { Meta } from "../../runs/meta.ts";
import { exists } from "../../system/files.ts";
import type { Redactor } from "../../system/secrets.ts";
import { borrowingRepo } from "../../workspace/checkout.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { tempOf } from "../../runs/run_temp.ts";

export async function snapshotRepoFor(
  meta: Meta,
  context: { task: Task; redactor: Redactor },
): Promise<SnapshotRepo> {
  const { task, redactor } = context;
  const taskGitDir = (await taskRepo(task)).gitDir;
  const gitDir = join(tempOf(meta.work_path), "kept");
  if (!exists(gitDir)) await borrowingRepo(gitDir, [taskGitDir]);
  const leftOut = [...agentNamed(meta.agent).privateFolders, ...task.setup?.folders ?? []];
  const asFolder = task.keepsEveryFile;
  return {
    work: meta.work_path,
    gitDir,
    taskGitDir,
    base: meta.base_commit,
    leftOut,
    asFolder,
    redactor,
  };
}
