import { basename } from "@std/path";
import { type Claim, claim } from "../pipeline/claim.ts";
import { tempOf } from "../runs/run_temp.ts";
import { type HeldLease, takeLease, withRunsLock } from "../runs/lease.ts";
import { setAside } from "../runs/move.ts";
import { currentOf, type IndexedRun, type RunIndex } from "../runs/run_index.ts";
import { type FolderState, readFolderState } from "./folder_state.ts";
import { type Job, needOf, refuseOtherConditions } from "./jobs.ts";
import { markSkipped } from "./plan_record.ts";
import type { Schedule } from "./schedule.ts";
import type { SpendMeter } from "./spend.ts";

/** `stuck`: the schedule waits for runs that nobody is making. */
export type StopCause = "finished" | "budget" | "stuck";

export type LaneWork =
  | { do: "run"; job: Job; lease: Claim }
  | { do: "score"; job: Job; lease: HeldLease; folder: string };

/** What a free lane is to do next. */
export type LaneOrder = LaneWork | { do: "wait" } | { do: "stop"; why: StopCause };

/** Sums of dollars that differ by less than this are equal. */
const ROUNDING_USD = 1e-9;

export interface QueueOptions {
  index: RunIndex;
  meter: SpendMeter;
  budgetUsd: number | null;
}

/**
 * Hands out a schedule's work. It decides from the folder, so a second process decides the same.
 */
export class Queue {
  #pending: Job[];

  constructor(private schedule: Schedule, private options: QueueOptions) {
    this.#pending = [...schedule.jobs];
  }

  /** This process has nothing more to do for these jobs, whatever their results. */
  dropAll(isDropped: (job: Job) => boolean): void {
    this.#pending = this.#pending.filter((job) => !isDropped(job));
  }

  drop(job: Job): void {
    this.dropAll((other) => other === job);
  }

  next(): Promise<LaneOrder> {
    const { index } = this.options;
    return withRunsLock(index.out, () => this.#choose(readFolderState(index)));
  }

  #choose(state: FolderState): LaneOrder {
    const { index, meter } = this.options;
    const runs = currentOf(state.runs);
    const busy = new Set(state.live.map(({ key }) => key));
    this.dropAll(({ key }) => !busy.has(key) && this.#isSettled(runs.get(key)));
    const free = this.#pending.filter(({ key }) => !busy.has(key));
    const othersAtWork = free.length < this.#pending.length;

    const unscored = free.find(({ key }) => needOf(runs.get(key)) === "scoring");
    if (unscored) return this.#score(unscored, runs.get(unscored.key) as IndexedRun);
    for (const job of free) {
      const admission = this.schedule.admit(job, runs);
      if (admission === "go") return this.#lackOfMoney(job, state) ?? this.#run(job, state);
      if (admission === "wait") continue;
      markSkipped(index.out, job.key);
      this.drop(job);
    }
    if (othersAtWork) return { do: "wait" };
    if (this.#pending.length === 0) return { do: "stop", why: "finished" };
    // Another process may be making the runs that the schedule waits for.
    return meter.running(state).length > 0 ? { do: "wait" } : { do: "stop", why: "stuck" };
  }

  #isSettled(run: IndexedRun | undefined): boolean {
    const need = needOf(run);
    const isKept = this.schedule.keepsInvalidRuns === true && run?.score?.status === "invalid";
    return need === "nothing" || (need === "attempt" && isKept);
  }

  #score(job: Job, run: IndexedRun): LaneOrder {
    const { index, meter } = this.options;
    const lease = takeLease(index.out, {
      key: run.key,
      name: basename(run.folder),
      tag: run.meta.tag,
      temp: tempOf(run.meta.work_path),
      usd: meter.spentOn(run),
      reserved_usd: 0,
    });
    lease.update({ stage: "scoring" });
    return { do: "score", job, folder: run.folder, lease };
  }

  /** Null if the budget has room for the job. */
  #lackOfMoney(job: Job, state: FolderState): LaneOrder | null {
    const { meter, budgetUsd } = this.options;
    if (budgetUsd === null) return null;
    const { usd, reserved } = meter.read(state);
    const needed = reserveFor(job) * (1 + (this.schedule.partners?.(job) ?? 0));
    const hasRoom = (left: number): boolean => left > ROUNDING_USD && left + ROUNDING_USD >= needed;
    if (hasRoom(budgetUsd - usd - reserved)) return null;
    // A run that ends below its cap frees the rest of its reservation.
    return hasRoom(budgetUsd - usd) ? { do: "wait" } : { do: "stop", why: "budget" };
  }

  #run(job: Job, state: FolderState): LaneOrder {
    // A second matrix may have joined since ours began.
    refuseOtherConditions(job.spec, state);
    const earlier = currentOf(state.runs).get(job.key);
    if (earlier) setAside(earlier.folder, earlier.meta);
    const lease = claim(job.spec, { rep: job.rep, runs: state.runs, reserve: reserveFor(job) });
    return { do: "run", job, lease };
  }
}

function reserveFor({ spec }: Job): number {
  return spec.conditions.caps.run_budget_usd ?? 0;
}
