import type { Task } from "../bench/task.ts";
import { tempOf } from "../store/run_temp.ts";
import type { Score } from "../store/score.ts";
import type { StoredRun } from "../store/stored_run.ts";
import { allEnded } from "../system/all_ended.ts";
import { removeSoon } from "../system/files.ts";
import { deriveScore, type ScoreOptions, storeScore } from "./score_run.ts";
import { openBundle } from "../workspace/snapshots/bundle.ts";
import { writeViewingCopy } from "../workspace/snapshots/viewing_copy.ts";

export interface FinishOptions extends ScoreOptions {
  task: Task;
  keepNodeModules?: boolean;
}

async function scoreAndShow(run: StoredRun, options: FinishOptions): Promise<Score> {
  const { task, keepNodeModules } = options;
  using work = await openBundle(run, task);
  const [score] = await allEnded([
    deriveScore(run, { ...options, work }),
    writeViewingCopy(run, { task, work, installIn: keepNodeModules ? options.sandbox : undefined }),
  ]);
  return score;
}

/** Finishes a run whose work was just stored: scores it, writes work/<run>/ and cleans up. */
export async function finishRun(run: StoredRun, options: FinishOptions): Promise<Score> {
  const [score] = await allEnded([
    scoreAndShow(run, options),
    removeSoon(tempOf(run.meta.work_path)),
  ]);
  return await storeScore(run, score);
}
