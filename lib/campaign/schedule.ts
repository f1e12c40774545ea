import type { Identity } from "../store/identity.ts";
import type { IndexedRun } from "../store/run_index.ts";
import type { Job } from "./jobs.ts";

/** `wait`: not before other runs have finished. `skip`: the run is not needed. */
export type Admission = "go" | "wait" | "skip";

/** Says what the lanes are to run. They see to leases, the budget, retries and resuming. */
export interface Schedule {
  /** Every job that may be run, in the order in which to try them. */
  jobs: readonly Job[];
  /**
   * Asked under the runs lock, before each new attempt at a job.
   * `runs` holds the folder's runs by identity key, without the attempts that were set aside.
   */
  admit(job: Job, runs: ReadonlyMap<string, IndexedRun>): Admission;
  /** The other runs that an admitted job is useless without. The budget must cover them too. */
  partners?(job: Job): Pick<Identity, "arm" | "rep">[];
  /**
   * Names the decision that it serves. That needs an outcome for every run, so a run that fails by
   * a fault of its own is made once more, and then given up for good.
   */
  decision?: string;
  /** Its runs count in no verdict, so those of one cell may differ in their conditions. */
  isTrial?: boolean;
}

/** The schedule that makes every run, in order. */
export function runAll(jobs: readonly Job[]): Schedule {
  return { jobs, admit: () => "go" };
}

/**
 * The same schedule, but a run goes ahead whenever `canWait` says no. That may cost a few more runs.
 * `analyze` replays the schedule, so the verdict is the same.
 */
export function waitingOnlyIf(canWait: () => boolean, schedule: Schedule): Schedule {
  return {
    ...schedule,
    admit(job, runs) {
      const admission = schedule.admit(job, runs);
      return admission === "wait" && !canWait() ? "go" : admission;
    },
  };
}
