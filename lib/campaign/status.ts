import type { Prices } from "../bench/prices.ts";
import { mean, sum } from "../stats/summary.ts";
import type { Lease } from "../store/lease.ts";
import { type MatrixPlan, skippedKeys } from "../store/matrix_plan.ts";
import { currentOf, type IndexedRun, RunIndex } from "../store/run_index.ts";
import type { Status } from "../store/score.ts";
import { groupBy } from "../system/collections.ts";
import { isPausedAtUsageLimit, pauseSecondsLeft } from "./backoff.ts";
import { readFolderState } from "./folder_state.ts";
import { campaignScope, SpendMeter } from "./spend.ts";

/** Times are seconds since the matrix last started, so those from before a resume are negative. */
interface FinishedRun {
  arm: string;
  /** The time of its turns alone. */
  wall_s: number;
  began: number;
  /** When its score was stored. */
  ended: number;
}

interface Pace {
  finished: readonly FinishedRun[];
  /** The runs still to finish. `seconds` is how long one has been at work, or null if it waits. */
  open: readonly { arm: string; seconds: number | null }[];
  lanes: number;
  now: number;
}

/**
 * How many lanes, on average, were busy with runs that count. Pauses and discarded runs lower it.
 */
function usefulLanes(recent: readonly FinishedRun[], { open, lanes, now }: Pace): number {
  if (recent.length === 0) return lanes;
  const running = open.flatMap(({ seconds }) => seconds ?? []);
  // The clock of a matrix that has stopped stands still.
  const elapsed = running.length > 0
    ? now
    : recent.reduce((last, { ended }) => Math.max(last, ended), 0);
  const useful = sum(recent.map(({ began, ended }) => ended - began)) + sum(running);
  return elapsed > 0 && useful > 0 ? useful / elapsed : lanes;
}

/**
 * The time left, at the rate at which runs have finished.
 * A run is expected to take the mean time of its arm, or of all runs if its arm has none yet.
 */
export function secondsLeft(pace: Pace): number | null {
  const { finished, open } = pace;
  if (finished.length === 0) return null;
  const recent = finished.filter(({ began }) => began >= 0);
  const scoring = recent.length > 0
    ? mean(recent.map((run) => run.ended - run.began - run.wall_s))
    : 0;
  const lengthOf = (runs: readonly FinishedRun[]): number =>
    mean(runs.map(({ wall_s }) => wall_s)) + scoring;
  const usual = lengthOf(finished);
  const byArm = new Map(
    [...groupBy(finished, ({ arm }) => arm)].map(([arm, runs]) => [arm, lengthOf(runs)]),
  );
  const left = open.map(({ arm, seconds }) =>
    Math.max(0, (byArm.get(arm) ?? usual) - (seconds ?? 0))
  );
  const longest = left.reduce((most, seconds) => Math.max(most, seconds), 0);
  return Math.max(sum(left) / usefulLanes(recent, pace), longest);
}

/** `waiting`: not started, or cut off before it had a result. `skipped`: not needed. */
type State = Status | "running" | "waiting" | "skipped";

interface LaneStatus {
  run: string;
  stage: string;
  turn: number;
  usd: number;
  seconds: number;
}

/** What `status --json` prints. */
export interface MatrixStatus extends Record<State, number> {
  total: number;
  /** Runs of the matrix whose shards are not in this folder. They are not in the total. */
  elsewhere: number;
  lanes: LaneStatus[];
  usd: number;
  usd_is_lower_bound: boolean;
  /** What the budget counts for unknown costs, on top of `usd`. */
  usd_assumed: number;
  usd_discarded: number;
  budget_usd: number | null;
  /** How many of the runs that have not started the budget is likely to pay for. */
  affordable: number | null;
  /** Until the runs or the budget end. Null until a run has been scored. */
  seconds_left: number | null;
  /** What is left of a pause after a provider's error or a usage limit. */
  seconds_paused: number;
  slurm_job: string | null;
}

export interface MatrixProgress {
  status: MatrixStatus;
  pausedAtUsageLimit: boolean;
  stopsEarly: boolean;
}

/** Nothing unless the run is scored. */
function finishedRun(run: IndexedRun | undefined, plan: MatrixPlan): FinishedRun[] {
  if (run?.score?.status !== "scored") return [];
  const { meta, score, finishedAt } = run;
  const began = (Date.parse(meta.started_at) - plan.started_at) / 1000;
  const ended = Math.max(((finishedAt ?? 0) - plan.started_at) / 1000, began + score.wall_s);
  return [{ arm: meta.arm, wall_s: score.wall_s, began, ended }];
}

/** How many more runs the money pays for, once those at work have ended. */
export function affordableRuns(
  { usdLeft, prices, atWork }: {
    usdLeft: number;
    prices: readonly number[];
    atWork: readonly number[];
  },
): number | null {
  const usual = prices.length > 0 ? mean(prices) : 0;
  if (usual === 0) return null;
  const owed = sum(atWork.map((usd) => Math.max(0, usual - usd)));
  return Math.max(0, Math.floor((usdLeft - owed) / usual + 1e-9));
}

/** By identity key, the oldest first. */
function lanesOf(leases: readonly Lease[]): Map<string, LaneStatus> {
  const lanes = new Map<string, LaneStatus>();
  const oldestFirst = [...leases].sort((a, b) => a.started_at - b.started_at);
  for (const { key, name, stage, turn, usd, started_at } of oldestFirst) {
    const seconds = Math.max(0, Date.now() - started_at) / 1000;
    lanes.set(key, { run: name, stage, turn, usd, seconds });
  }
  return lanes;
}

/** Returns a function that reads the progress from the folder, and so works from any terminal. */
export function progressReader(
  out: string,
  { plan, prices }: { plan: MatrixPlan; prices: Prices },
): () => MatrixProgress {
  const index = new RunIndex(out);
  const meter = new SpendMeter(campaignScope(out, plan), prices);
  return () => {
    const folder = readFolderState(index);
    const stored = currentOf(folder.runs);
    const skipped = skippedKeys(out);
    const spend = meter.read(folder);
    const lanes = lanesOf(meter.running(folder));
    const stateOf = (key: string): State => {
      if (lanes.has(key)) return "running";
      const result = stored.get(key)?.score?.status;
      if (skipped.has(key) && result !== "scored") return "skipped";
      return result ?? "waiting";
    };
    const runs = plan.runs.map(({ key, arm }) => ({ key, arm, state: stateOf(key) }));
    const toStart = runs
      .filter(({ state }) => !["scored", "invalid", "skipped", "running"].includes(state));
    const paidFor = plan.budget_usd === null ? null : affordableRuns({
      usdLeft: plan.budget_usd - spend.usd - spend.assumed,
      prices: runs.filter(({ state }) => state === "scored")
        .map(({ key }) => meter.costOf(stored.get(key)!).usd),
      atWork: [...lanes.values()].map(({ usd }) => usd),
    });
    const affordable = toStart.slice(0, paidFor ?? Infinity);
    const open = [...runs.filter(({ state }) => state === "running"), ...affordable];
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
    const status: MatrixStatus = {
      total: runs.length,
      ...counts,
      elsewhere: plan.shard?.others.length ?? 0,
      lanes: [...lanes.values()],
      usd: spend.usd,
      usd_is_lower_bound: spend.isLowerBound,
      usd_assumed: spend.assumed,
      usd_discarded: spend.discarded,
      budget_usd: plan.budget_usd,
      affordable: paidFor === null ? null : affordable.length,
      seconds_left: secondsLeft({
        finished: runs.flatMap(({ key }) => finishedRun(stored.get(key), plan)),
        open: open.map(({ key, arm }) => ({ arm, seconds: lanes.get(key)?.seconds ?? null })),
        lanes: plan.lanes,
        now: (Date.now() - plan.started_at) / 1000,
      }),
      seconds_paused: pauseSecondsLeft(out),
      slurm_job: plan.slurm_job ?? null,
    };
    const stopsEarly = plan.stops_early ?? false;
    return { status, pausedAtUsageLimit: isPausedAtUsageLimit(out), stopsEarly };
  };
}
