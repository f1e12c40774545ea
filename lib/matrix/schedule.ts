import type { IndexedRun } from "../runs/run_index.ts";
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
}

/** The schedule that makes every run, in order. */
export function runAll(jobs: readonly Job[]): Schedule {
  return { jobs, admit: () => "go" };
}
