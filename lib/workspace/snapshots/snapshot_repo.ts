import { join } from "@std/path";
import { agentNamed } from "../../agents/registry.ts";
import type { Task } from "../../bench/task.ts";
import type { Meta } from "../../store/meta.ts";
import { tempOf } from "../../store/run_temp.ts";
import type { Redactor } from "../../system/secrets.ts";
import { borrowingRepo } from "../checkout.ts";
import { taskRepo } from "../task_repo.ts";

/** Our own repo for the snapshots of a work copy. It lies beside it, where the worker cannot go. */
export interface SnapshotRepo {
  work: string;
  gitDir: string;
  /** The task's repo, whose objects `gitDir` reads. */
  taskGitDir: string;
  base: string;
  /** Dependencies and the agent's own folders, which are not the worker's work. */
  leftOut: readonly string[];
  /** Snapshots also hold empty folders and what git ignores. */
  keepsEveryFile?: boolean;
  redactor: Redactor;
}

export function snapshotGitDir(meta: Meta): string {
  return join(tempOf(meta.work_path), "kept");
}

/** Makes a run's snapshot repo, or opens the one that a crash left. */
export async function snapshotRepoFor(
  meta: Meta,
  { task, redactor }: { task: Task; redactor: Redactor },
): Promise<SnapshotRepo> {
  const repo = await taskRepo(task);
  const gitDir = snapshotGitDir(meta);
  await borrowingRepo(gitDir, repo);
  return {
    work: meta.work_path,
    gitDir,
    taskGitDir: repo.gitDir,
    base: meta.base_commit,
    leftOut: [...agentNamed(meta.agent).layout.privateFolders, ...task.setup?.folders ?? []],
    keepsEveryFile: task.keepsEveryFile,
    redactor,
  };
}
