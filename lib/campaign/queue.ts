import { basename } from "@std/path";
import type { BudgetRefusal } from "../accounting/budget.ts";
import { type Claim, claim, identityOf } from "../run/claim.ts";
import { identityKey } from "../store/identity.ts";
import { type HeldLease, takeLease, withRunsLock } from "../store/lease.ts";
import { setAside } from "../store/move.ts";
import { isGivenUp, mayHaveMetOutage, providerWorkedSince } from "../store/retries.ts";
import { currentOf, type IndexedRun, type RunIndex } from "../store/run_index.ts";
import { tempOf } from "../store/run_temp.ts";
import { type FolderState, readFolderState } from "./folder_state.ts";
import { type Job, needOf, refuseOtherConditions } from "./jobs.ts";
import { markSkipped } from "../store/matrix_plan.ts";
import type { Schedule } from "./schedule.ts";
import { runWork, type SpendMeter } from "./spend.ts";

/** `stuck`: the schedule waits for runs that nobody is making. */
export type StopCause = "finished" | "stuck" | BudgetRefusal;

export type LaneWork =
  | { do: "run"; job: Job; lease: Claim }
  | { do: "score"; job: Job; lease: HeldLease; folder: string };

/** What a free lane is to do next. */
export type LaneOrder = LaneWork | { do: "wait" } | { do: "stop"; why: StopCause };

/** A blocked run whose attempts cost nothing keeps its place in the queue for this many. */
const FREE_ATTEMPTS = 3;

/**
 * A blocked run lets others go first. If one of those is scored, the provider works, and the fault
 * may be the run's own. If none is, trying it again would only lose more money.
 */
function letsOthersGoFirst(run: IndexedRun | undefined, { runs }: FolderState): boolean {
  if (!run || !mayHaveMetOutage(run) || providerWorkedSince(run, runs)) return false;
  const wasFree = run.score!.usd === 0 && run.score!.end_reason !== "stalled";
  return !wasFree || run.meta.attempt >= FREE_ATTEMPTS;
}

/**
 * Hands out a schedule's work. It decides from the folder, so a second process decides the same.
 */
export class Queue {
  #pending: Job[];

  constructor(private schedule: Schedule, private index: RunIndex, private meter: SpendMeter) {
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
    return withRunsLock(this.index.out, () => this.#choose(readFolderState(this.index)));
  }

  #choose(state: FolderState): LaneOrder {
    const runs = currentOf(state.runs);
    const busy = new Set(state.live.map(({ key }) => key));
    this.dropAll(({ key }) => !busy.has(key) && this.#isSettled(runs.get(key)));
    const free = this.#pending.filter(({ key }) => !busy.has(key));
    const othersAtWork = free.length < this.#pending.length;

    const unscored = free.find(({ key }) => needOf(runs.get(key)) === "scoring");
    if (unscored) return this.#score(unscored, runs.get(unscored.key) as IndexedRun);
    let blocked: Job | undefined;
    let early: Job | undefined;
    for (const job of free) {
      const admission = this.schedule.admit(job, runs);
      if (admission === "skip") {
        markSkipped(this.index.out, job.key);
        this.drop(job);
      } else if (letsOthersGoFirst(runs.get(job.key), state)) {
        if (admission === "go") blocked ??= job;
      } else if (admission === "go") return this.#run(job, state);
      else early ??= job;
    }
    if (othersAtWork) return { do: "wait" };
    if (this.#pending.length === 0) return { do: "stop", why: "finished" };
    // Another process may be making the runs that the schedule waits for.
    if (this.meter.running(state).length > 0) return { do: "wait" };
    if (!blocked) return { do: "stop", why: "stuck" };
    // A decision must learn whose fault the block is, so a later run goes ahead of its turn.
    return this.#run(this.schedule.decision && early ? early : blocked, state);
  }

  #isSettled(run: IndexedRun | undefined): boolean {
    const need = needOf(run);
    if (need !== "attempt") return need === "nothing";
    return this.schedule.decision !== undefined && run !== undefined && isGivenUp(run);
  }

  #score(job: Job, run: IndexedRun): LaneOrder {
    const lease = takeLease(this.index.out, {
      key: run.key,
      name: basename(run.folder),
      tag: run.meta.tag,
      temp: tempOf(run.meta.work_path),
      usd: this.meter.costOf(run).usd,
      reserved_usd: 0,
    });
    lease.update({ stage: "scoring" });
    return { do: "score", job, folder: run.folder, lease };
  }

  /** Starts the job, if the budget covers it and the partners that have yet to start. */
  #run(job: Job, state: FolderState): LaneOrder {
    const { spec, rep } = job;
    const own = identityOf(spec, rep);
    const partners = (this.schedule.partners?.(job) ?? [])
      .map((partner) => ({ ...own, ...partner }))
      .filter((partner) => !state.live.some(({ key }) => key === identityKey(partner)));
    const works = [own, ...partners].map((run) =>
      runWork(run, spec.conditions.caps.run_budget_usd)
    );
    const admission = this.meter.budget(state).admit(works);
    if (admission === "wait") return { do: "wait" };
    if (admission !== "go") return { do: "stop", why: admission };

    // A second matrix may have joined since ours began.
    if (!this.schedule.isTrial) refuseOtherConditions(spec, state);
    const earlier = currentOf(state.runs).get(job.key);
    if (earlier) setAside(earlier.folder, earlier.meta);
    const { decision } = this.schedule;
    return { do: "run", job, lease: claim(spec, { rep, runs: state.runs, decision }) };
  }
}
