import { basename, join } from "@std/path";
import { seconds } from "../accounting/stages.ts";
import type { Task } from "../bench/task.ts";
import { deriveScore, type ScoreOptions, storeScore } from "../finalize/score_run.ts";
import { FORMAT } from "../store/meta.ts";
import { noteOwner, noteRedactor, tempOf } from "../store/run_temp.ts";
import type { Score } from "../store/score.ts";
import { StoredRun } from "../store/stored_run.ts";
import { allEnded } from "../system/concurrency.ts";
import { startStopwatch } from "../system/clock.ts";
import { clearWay, exists, remove, removeSoon, walk, writeJson } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { Redactor } from "../system/secrets.ts";
import { copyTree } from "../workspace/checkout.ts";
import { UNTRACKED, workFolderOf } from "../workspace/image/whole_container.ts";
import { openBundle } from "../workspace/snapshots/bundle.ts";
import { snapshotRepoFor } from "../workspace/snapshots/snapshot_repo.ts";
import { storeWork } from "../workspace/snapshots/store_work.ts";
import { writeViewingCopy } from "../workspace/snapshots/viewing_copy.ts";
import { importHistory } from "../workspace/snapshots/worker_history.ts";
import { homeBeside } from "../workspace/workspace.ts";
import type { Claim } from "./claim.ts";
import type { RunSpec } from "./plan/plan_run.ts";
import { prepare } from "./prepare.ts";
import { REHEARSAL_COMMANDS } from "./rehearsal/reference_steps.ts";
import { startRecord } from "./start_record.ts";
import { type RunOptions, takeTurns } from "./take_turns.ts";

interface FinishOptions extends ScoreOptions {
  task: Task;
  keepNodeModules?: boolean;
}

async function scoreAndShow(run: StoredRun, options: FinishOptions): Promise<Score> {
  const { task, keepNodeModules } = options;
  using work = await openBundle(run, task);
  const installIn = keepNodeModules ? options.sandbox : undefined;
  const [score] = await allEnded([
    deriveScore(run, { ...options, work }),
    writeViewingCopy(run, { task, work, installIn }),
  ]);
  return score;
}

/** Finishes a run whose work was just stored: scores it, writes work/<run>/ and cleans up. */
async function finishRun(run: StoredRun, options: FinishOptions): Promise<Score> {
  const [score] = await allEnded([
    scoreAndShow(run, options),
    removeSoon(tempOf(run.meta.work_path)),
  ]);
  return await storeScore(run, score);
}

/** Gives a fresh work copy what git does not keep of the image: some folders, modes and times. */
async function restoreUntracked(task: Task, work: string): Promise<void> {
  const folder = await workFolderOf(task);
  const untracked: string[] = [];
  const files = walk(folder, (path) => {
    const isUntracked = UNTRACKED.includes(basename(path));
    if (isUntracked) untracked.push(path);
    return isUntracked;
  });
  for (const path of untracked) await copyTree(join(folder, path), clearWay(work, path));
  for (const path of files) {
    const copy = join(work, path);
    const { isFile, mode, mtime } = Deno.lstatSync(join(folder, path));
    if (!isFile || !exists(copy) || !Deno.lstatSync(copy).isFile) continue;
    if (mode !== null) Deno.chmodSync(copy, mode);
    if (mtime !== null) Deno.utimeSync(copy, mtime, mtime);
  }
}

/** One run from end to end. Once driver.json is written, nothing that was paid for can be lost. */
export async function performRun(spec: RunSpec, claim: Claim, options: RunOptions): Promise<Score> {
  using stopwatch = startStopwatch();
  let turnsBegan = 0;
  const { campaign, task, repo, worker } = spec;
  const { folder, temp } = claim;
  const work = join(tempFolder(temp).path, repo.name);
  let turnsEnded: number | null = null;
  try {
    noteOwner(temp);
    const allow = campaign.rehearsal ? REHEARSAL_COMMANDS : [];
    const { sandbox, shell } = campaign;
    const home = homeBeside(work);
    const place = { work, home, outside: join(home, ".flowbench", "packs") };
    const prepared = await prepare({ ...spec, agent: worker.agent, sandbox, shell, allow }, place);
    const meta = await startRecord(spec, { claim, prepared, work });
    const snapshotRepo = await snapshotRepoFor(meta, { task, redactor: new Redactor() });
    // The set-up commit must be ours before the worker can damage its `.git`.
    if (prepared.base !== repo.commit) await importHistory(work, snapshotRepo);
    if (task.container?.whole) await restoreUntracked(task, work);
    turnsBegan = stopwatch.seconds();
    const driver = await takeTurns(spec, { claim, meta, prepared, snapshotRepo }, options);
    noteRedactor(temp, snapshotRepo.redactor);
    const run = new StoredRun(folder, meta);
    writeJson(run.paths.driver, driver);
    turnsEnded = stopwatch.seconds();
    claim.update({ stage: "waiting to be scored" });
    await storeWork(snapshotRepo, run);
  } catch (error) {
    // Paid work that could not be stored stays in the temp folder, for `finalize` or `matrix`.
    if (turnsEnded === null) remove(temp);
    throw error;
  }
  const storingSeconds = stopwatch.seconds() - turnsEnded;
  await options.awaitScoring?.();
  claim.update({ stage: "scoring" });
  const scoringBegan = stopwatch.seconds();
  const run = new StoredRun(folder);
  const score = await finishRun(run, { ...campaign, task, signal: options.signal });
  const scoring_s = seconds(storingSeconds + stopwatch.seconds() - scoringBegan);
  writeJson(run.paths.timing, { format: FORMAT, setup_s: seconds(turnsBegan), scoring_s });
  return score;
}
