import { join } from "@std/path";
import type { Prices } from "../bench/prices.ts";
import { currentOf, type IndexedRun, RunIndex } from "../runs/run_index.ts";
import type { Score, Status } from "../runs/score.ts";
import { statOf } from "../system/files.ts";
import { pauseSecondsLeft } from "./backoff.ts";
import { type MatrixPlan, skippedKeys } from "./plan_record.ts";
import { snapshotOf, SpendMeter } from "./spend.ts";
import { type FinishedRun, secondsLeft } from "./time_left.ts";

/** `waiting`: not started, or cut off before it had a result. `skipped`: a registered look made it needless. */
type State = Status | "running" | "waiting" | "skipped";

export interface MatrixStatus extends Record<State, number> {
  total: number;
  /** Runs of the matrix whose shards are not in this folder. They are not in the total. */
  elsewhere: number;
  lanes: { run: string; stage: string; turn: number; usd: number; seconds: number }[];
  usd: number;
  usd_is_lower_bound: boolean;
  usd_discarded: number;
  budget_usd: number | null;
  /** Null until a run has been scored. */
  seconds_left: number | null;
  /** What is left of a pause after a provider's error. */
  seconds_paused: number;
  slurm_job: string | null;
}

/** Nothing unless the run is scored. */
function finishedRun(run: IndexedRun | undefined, plan: MatrixPlan): FinishedRun[] {
  if (run?.score?.status !== "scored") return [];
  const { meta, score, folder } = run;
  const began = (Date.parse(meta.started_at) - plan.started_at) / 1000;
  const storedAt = statOf(join(folder, "score.json"))?.mtime?.getTime() ?? 0;
  const ended = Math.max((storedAt - plan.started_at) / 1000, began + score.wall_s);
  return [{ arm: meta.arm, wall_s: score.wall_s, began, ended }];
}

/** Returns a function that reads the matrix's progress from the folder, and so works from any terminal. */
export function statusReader(
  out: string,
  context: { plan: MatrixPlan; prices: Prices },
): () => MatrixStatus {
  const { plan, prices } = context;
  const index = new RunIndex(out);
  const meter = new SpendMeter(plan, prices);
  return () => {
    const snapshot = snapshotOf(index);
    const [stored, skipped, spend] = [
      currentOf(snapshot.runs),
      skippedKeys(out),
      meter.read(snapshot),
    ];
    const lanes = new Map(
      meter.running(snapshot).sort((a, b) => a.started_at - b.started_at).map((
        { key, name, stage, turn, usd, started_at },
      ) => [key, {
        run: name,
        stage,
        turn,
        usd,
        seconds: Math.max(0, Date.now() - started_at) / 1000,
      }]),
    );
    const stateOf = (key: string, score: Score | null | undefined): State => {
      if (lanes.has(key)) return "running";
      return skipped.has(key) && score?.status !== "scored"
        ? "skipped"
        : score?.status ?? "waiting";
    };
    const runs = plan.runs.map(({ key, arm }) => ({
      key,
      arm,
      state: stateOf(key, stored.get(key)?.score),
    }));
    const open = runs.filter(({ state }) => !["scored", "invalid", "skipped"].includes(state));
    const counts = {
      scored: 0,
      invalid: 0,
      blocked: 0,
      interrupted: 0,
      running: 0,
      waiting: 0,
      skipped: 0,
    };
    for (const { state } of runs) counts[state]++;
    return {
      total: runs.length,
      ...counts,
      elsewhere: plan.shard?.others.length ?? 0,
      lanes: [...lanes.values()],
      usd: spend.usd,
      usd_is_lower_bound: spend.isLowerBound,
      usd_discarded: spend.discarded,
      budget_usd: plan.budget_usd,
      seconds_left: secondsLeft({
        finished: runs.flatMap(({ key }) => finishedRun(stored.get(key), plan)),
        open: open.map(({ key, arm }) => ({ arm, seconds: lanes.get(key)?.seconds ?? null })),
        lanes: plan.lanes,
        now: (Date.now() - plan.started_at) / 1000,
      }),
      seconds_paused: pauseSecondsLeft(out),
      slurm_job: plan.slurm_job ?? null,
    };
  };
}
