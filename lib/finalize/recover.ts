import { join } from "@std/path";
import { BUNDLE, keepWork } from "./work/bundle.ts";
import { requireFile } from "../runs/completeness.ts";
import { FORMAT, type Meta } from "../runs/meta.ts";
import { isInRuns, workFolder } from "../runs/move.ts";
import { isFinished, milestoneFolders, readMeta } from "../runs/run_folder.ts";
import type { Score } from "../runs/score.ts";
import { UsageError } from "../system/errors.ts";
import { exists, namesIn, remove, walk, writeJson } from "../system/files.ts";
import { writeViewingCopy } from "./work/viewing_copy.ts";
import { snapshotRepoFor } from "./work/snapshot_repo.ts";
import { readDriver } from "./reaccount.ts";
import { deriveScore, requireOwnBench, type ScoreOptions, storeScore } from "./score_run.ts";
import { clearTemp, notedRedactor, otherOwner, tempOf } from "../runs/run_temp.ts";

const CRASHED = {
  status: "interrupted",
  end_reason: "crashed",
  cause: "flowbench ended before the turns did",
} as const;

function removeDrafts(folder: string, meta: Meta): void {
  for (const part of new Set([folder, ...milestoneFolders(folder, meta)])) {
    for (const name of namesIn(part)) {
      if (/^\..*\.draft(\.lock)?$/.test(name)) remove(join(part, name));
    }
  }
}

/** Does what is left of storing the work, if the temp folder still has it. */
async function rescueWork(folder: string, meta: Meta, { bench }: ScoreOptions): Promise<void> {
  requireOwnBench(folder, meta, bench);
  const task = bench.task(meta.task);
  const isBundled = (): boolean => exists(join(folder, BUNDLE));
  if (!isBundled() && exists(join(tempOf(meta.work_path), "kept")) && exists(meta.work_path)) {
    const snapshotRepo = await snapshotRepoFor(meta, {
      task,
      redactor: notedRedactor(tempOf(meta.work_path)),
    });
    // A kill may have caught git at work.
    for (const path of walk(snapshotRepo.gitDir)) {
      if (path.endsWith(".lock")) remove(join(snapshotRepo.gitDir, path));
    }
    await keepWork(snapshotRepo, { folder, meta });
  }
  if (isBundled() && isInRuns(folder) && !exists(workFolder(folder))) {
    await writeViewingCopy(folder, { task });
  }
}

async function mendCrash(folder: string, meta: Meta, options: ScoreOptions): Promise<void> {
  const temp = tempOf(meta.work_path);
  const driverPath = join(folder, "driver.json");
  const driver = readDriver(folder);
  clearTemp(temp, { keepFiles: true });
  if (driver === null) {
    writeJson(driverPath, {
      format: FORMAT,
      ...CRASHED,
      caps: [],
      skipped_stages: [],
      flags: [],
      wall_s: 0,
    });
  }
  if (driver?.status === "scored") {
    await rescueWork(folder, meta, options);
    if (!exists(join(folder, BUNDLE))) {
      writeJson(driverPath, {
        ...driver,
        ...CRASHED,
        cause: "its work copy was lost before it could be stored",
      });
    }
  }
  clearTemp(temp);
}

/**
 * Scores a stored run, finishing first what a crash left undone. It pays for nothing:
 * a run whose turns had not ended becomes `interrupted`, with its spend. Nobody else may be running it.
 */
export async function finalizeRun(folder: string, options: ScoreOptions): Promise<Score> {
  const meta = readMeta(folder);
  // The folder may be a copy, which has no lease beside it.
  const owner = isFinished(folder) ? null : otherOwner(tempOf(meta.work_path));
  if (owner) {
    throw new UsageError(`${folder} is still being run by process ${owner}. Wait for it to end.`);
  }
  if (isFinished(folder) || exists(join(folder, BUNDLE))) requireFile(join(folder, "driver.json"));
  removeDrafts(folder, meta);
  if (!isFinished(folder)) await mendCrash(folder, meta, options);
  return await storeScore(folder, await deriveScore(folder, options));
}
