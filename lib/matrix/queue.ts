import { basename } from "@std/path";
import { type Claim, claim } from "../pipeline/claim.ts";
import { tempOf } from "../runs/run_temp.ts";
import { type HeldLease, takeLease, withRunsLock } from "../runs/lease.ts";
import { setAside } from "../runs/move.ts";
import { currentOf, type IndexedRun, type RunIndex } from "../runs/run_index.ts";
import { type Job, needOf, refuseOtherConditions } from "./jobs.ts";
import { markSkipped } from "./plan_record.ts";
import { type Snapshot, snapshotOf, type SpendMeter } from "./spend.ts";

/** `wait`: not before other runs have finished. `skip`: not needed. */
export type Gate = (job: Job) => "go" | "wait" | "skip";

export type Step =
  | { do: "run"; job: Job; lease: Claim }
  | { do: "score"; job: Job; lease: HeldLease; folder: string }
  | { do: "wait" }
  | { do: "stop"; why: "finished" | "budget" | "gated" };

export interface QueueOptions {
  index: RunIndex;
  meter: SpendMeter;
  gate: Gate;
  budgetUsd: number | null;
}

/** Hands out the matrix's work. All of its state is in the folder, so a resumed or second matrix sees the same. */
export class Queue {
  #pending: Job[];

  constructor(jobs: readonly Job[], private options: QueueOptions) {
    this.#pending = [...jobs];
  }

  /** This process has nothing more to do for these jobs, whatever their results. */
  settle(isSettled: (job: Job) => boolean): void {
    this.#pending = this.#pending.filter((job) => !isSettled(job));
  }

  next(): Promise<Step> {
    return withRunsLock(this.options.index.out, () => this.#choose(snapshotOf(this.options.index)));
  }

  #choose(snapshot: Snapshot): Step {
    const { index, gate } = this.options;
    const runs = currentOf(snapshot.runs);
    const busy = new Set(snapshot.live.map(({ key }) => key));
    this.settle(({ key }) => !busy.has(key) && needOf(runs.get(key)) === "nothing");
    const free = this.#pending.filter(({ key }) => !busy.has(key));
    const othersAtWork = free.length < this.#pending.length;

    const unscored = free.find(({ key }) => needOf(runs.get(key)) === "scoring");
    if (unscored) return this.#score(unscored, runs.get(unscored.key) as IndexedRun);
    for (const job of free) {
      const verdict = gate(job);
      if (verdict === "go") return this.#lackOfMoney(job, snapshot) ?? this.#run(job, snapshot);
      if (verdict === "wait") continue;
      markSkipped(index.out, job.key);
      this.settle((other) => other === job);
    }
    if (othersAtWork) return { do: "wait" };
    if (this.#pending.length === 0) return { do: "stop", why: "finished" };
    // Another process may be making the runs that the look waits for.
    return this.options.meter.running(snapshot).length > 0
      ? { do: "wait" }
      : { do: "stop", why: "gated" };
  }

  #score(job: Job, run: IndexedRun): Step {
    const { index, meter } = this.options;
    const held = {
      key: run.key,
      name: basename(run.folder),
      tag: run.meta.tag,
      temp: tempOf(run.meta.work_path),
    };
    const lease = takeLease(index.out, { ...held, usd: meter.spentOn(run), reserved_usd: 0 });
    lease.update({ stage: "scoring" });
    return { do: "score", job, folder: run.folder, lease };
  }

  #lackOfMoney(job: Job, snapshot: Snapshot): Step | null {
    const { meter, budgetUsd } = this.options;
    if (budgetUsd === null) return null;
    const { usd, reserved } = meter.read(snapshot);
    const hasRoom = (left: number): boolean => left > 1e-9 && left + 1e-9 >= reserveFor(job);
    if (hasRoom(budgetUsd - usd - reserved)) return null;
    // A run that ends below its cap frees the rest of its reservation.
    return hasRoom(budgetUsd - usd) ? { do: "wait" } : { do: "stop", why: "budget" };
  }

  #run(job: Job, snapshot: Snapshot): Step {
    // A second matrix may have joined since ours began.
    refuseOtherConditions(job.spec, snapshot);
    const earlier = currentOf(snapshot.runs).get(job.key);
    if (earlier) setAside(earlier.folder, earlier.meta);
    const lease = claim(job.spec, { rep: job.rep, runs: snapshot.runs, reserve: reserveFor(job) });
    return { do: "run", job, lease };
  }
}

function reserveFor({ spec }: Job): number {
  return spec.conditions.caps.run_budget_usd ?? 0;
}
