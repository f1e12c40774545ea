import { join, resolve } from "@std/path";
import type { Task } from "../../bench/task.ts";
import { hasHistory, historyFolder } from "../../store/history.ts";
import { migrateSnapshot } from "../../store/migrate.ts";
import { outOf } from "../../store/out_folder.ts";
import { RUN_FILES, type StoredRun } from "../../store/stored_run.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, walk } from "../../system/files.ts";
import { tryGit } from "../../system/git/git.ts";
import { borrowObjects, initRepo, writeBranches } from "../../system/git/repo.ts";
import { tempFolder } from "../../system/places.ts";
import { lastLines, type ToolResult } from "../../system/shell.ts";
import type { Submission } from "../solutions.ts";
import { taskRepo } from "../task_repo.ts";

/** The branch of the bundle that holds the work copy as the worker left it. */
export const RESULT_BRANCH = "main";

/** Strict, since the names become paths and a merged run's bundle was made elsewhere. */
const LISTED_BRANCH = /^([0-9a-f]{40,64}) refs\/heads\/([\w-]+(?:\/[\w-]+)?)$/gm;

/** A stored run's work, unpacked into a scratch repo. */
export interface StoredWork extends Submission, Disposable {
  /** The last snapshot, just as it was stored. */
  result: string;
  /** The snapshot taken right after a hard kill. */
  killed: string | null;
  /** The repo from which the scratch repo reads the task's history, if the bundle left that out. */
  history: string | null;
}

/** The snapshot after each milestone. The result stands in for one that was never reached. */
export function milestoneCommits(branches: ReadonlyMap<string, string>, count: number): string[] {
  const result = branches.get(RESULT_BRANCH)!;
  return Array.from({ length: count }, (_, index) => {
    const isLast = index === count - 1;
    return isLast ? result : branches.get(`m${index + 1}`) ?? result;
  });
}

/** The output folder's own copy, or else the task's repo. */
async function findHistory({ folder, meta }: StoredRun, task: Task): Promise<string> {
  const out = outOf(resolve(folder));
  const { repo: commit } = meta.conditions;
  return hasHistory(out, commit) ? historyFolder(out, commit) : (await taskRepo(task)).gitDir;
}

/** Gives its branches, and the repo that it took the history from if it needed one. */
async function unbundle(
  run: StoredRun,
  { gitDir, task }: { gitDir: string; task: Task },
): Promise<{ branches: Map<string, string>; history: string | null }> {
  const bundle = resolve(run.paths.bundle);
  const unpack = (): Promise<ToolResult> =>
    tryGit(gitDir, ["-c", "core.fsync=none", "bundle", "unbundle", bundle]);
  await initRepo(gitDir, { bare: true, like: run.meta.base_commit });
  const alone = await unpack();
  const history = alone.code === 0 ? null : await findHistory(run, task);
  if (history) borrowObjects(gitDir, [join(history, "objects")]);
  const { code, stdout, stderr } = history ? await unpack() : alone;
  const listed = [...stdout.matchAll(LISTED_BRANCH)];
  const branches = new Map(listed.map(([, commit, name]) => [name, commit]));
  if (code !== 0 || !branches.has(RESULT_BRANCH)) {
    const detail = lastLines(stderr, 3);
    throw new UsageError(
      `${bundle} is damaged, or needs the repo that its task had then.\n${detail}`,
    );
  }
  await writeBranches(gitDir, Object.fromEntries(branches));
  return { branches, history };
}

export async function openBundle(run: StoredRun, task: Task): Promise<StoredWork> {
  if (!exists(run.paths.bundle)) {
    throw new UsageError(`${run.folder} has no ${RUN_FILES.bundle}, so there is no work to score.`);
  }
  const scratch = tempFolder();
  const gitDir = scratch.path;
  const base = run.meta.base_commit;
  try {
    const { branches, history } = await unbundle(run, { gitDir, task });
    const snapshots = await Promise.all(
      milestoneCommits(branches, run.meta.milestones)
        .map((commit) => migrateSnapshot(gitDir, base, commit)),
    );
    return {
      gitDir,
      base,
      snapshots,
      ignored: walk(run.paths.artifacts),
      result: branches.get(RESULT_BRANCH)!,
      killed: branches.get("killed") ?? null,
      history,
      [Symbol.dispose]: scratch[Symbol.dispose],
    };
  } catch (error) {
    scratch[Symbol.dispose]();
    throw error;
  }
}
