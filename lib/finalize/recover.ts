import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { requireFile } from "../store/completeness.ts";
import { FORMAT } from "../store/meta.ts";
import { isInRuns, workFolder } from "../store/out_folder.ts";
import { clearTemp, notedRedactor, otherOwner, tempOf } from "../store/run_temp.ts";
import type { Score } from "../store/score.ts";
import type { StoredRun } from "../store/stored_run.ts";
import { UsageError } from "../system/errors.ts";
import { exists, namesIn, remove, walk, writeJson } from "../system/files.ts";
import { openBundle } from "../workspace/snapshots/bundle.ts";
import { snapshotGitDir, snapshotRepoFor } from "../workspace/snapshots/snapshot_repo.ts";
import { storeWork } from "../workspace/snapshots/store_work.ts";
import { writeViewingCopy } from "../workspace/snapshots/viewing_copy.ts";
import { deriveScore, type ScoreOptions, storeScore, taskOf } from "./score_run.ts";

const CRASHED = {
  status: "interrupted",
  end_reason: "crashed",
  cause: "flowbench ended before the turns did",
} as const;

function removeDrafts(run: StoredRun): void {
  for (const { folder } of [run.whole, ...run.milestones]) {
    const drafts = namesIn(folder).filter((name) => /^\..*\.draft(\.lock)?$/.test(name));
    for (const name of drafts) remove(join(folder, name));
  }
}

/** Stores the work, if the temp folder still has it. */
async function rescueWork(run: StoredRun, task: Task): Promise<void> {
  const { meta } = run;
  if (!exists(snapshotGitDir(meta)) || !exists(meta.work_path)) return;
  const redactor = notedRedactor(tempOf(meta.work_path));
  const repo = await snapshotRepoFor(meta, { task, redactor });
  // A kill may have caught git at work.
  const locks = walk(repo.gitDir).filter((path) => path.endsWith(".lock"));
  for (const path of locks) remove(join(repo.gitDir, path));
  await storeWork(repo, run);
}

async function addViewingCopy(run: StoredRun, task: Task): Promise<void> {
  if (!isInRuns(run.folder) || exists(workFolder(run.folder))) return;
  using work = await openBundle(run, task);
  await writeViewingCopy(run, { task, work });
}

async function mendCrash(run: StoredRun, { bench }: ScoreOptions): Promise<void> {
  const temp = tempOf(run.meta.work_path);
  const driver = run.readDriver();
  clearTemp(temp, { keepFiles: true });
  if (driver === null) {
    writeJson(run.paths.driver, {
      format: FORMAT,
      ...CRASHED,
      caps: [],
      skipped_stages: [],
      flags: [],
      wall_s: 0,
    });
  } else if (driver.status === "scored") {
    const task = taskOf(run, bench);
    if (!exists(run.paths.bundle)) await rescueWork(run, task);
    if (exists(run.paths.bundle)) {
      await addViewingCopy(run, task);
    } else {
      const cause = "its work copy was lost before it could be stored";
      writeJson(run.paths.driver, { ...driver, ...CRASHED, cause });
    }
  }
  clearTemp(temp);
}

/** The folder may be a copy, which has no lease beside it, so its temp folder is asked. */
function refuseIfAtWork({ folder, meta }: StoredRun): void {
  const owner = otherOwner(tempOf(meta.work_path));
  if (owner === null) return;
  throw new UsageError(`${folder} is still being run by process ${owner}. Wait for it to end.`);
}

/**
 * Scores a stored run, after finishing what a crash left undone. It pays for nothing: a run whose
 * turns had not ended becomes `interrupted`, with its spend.
 */
export async function finalizeRun(run: StoredRun, options: ScoreOptions): Promise<Score> {
  if (!run.isFinished()) refuseIfAtWork(run);
  if (run.isFinished() || exists(run.paths.bundle)) requireFile(run.paths.driver);
  removeDrafts(run);
  if (!run.isFinished()) await mendCrash(run, options);
  return await storeScore(run, await deriveScore(run, options));
}
