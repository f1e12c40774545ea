import { withRunsLock } from "../store/lease.ts";
import { currentOf, RunIndex } from "../store/run_index.ts";
import { endPauses } from "./backoff.ts";
import { readFolderState } from "./folder_state.ts";
import { type Job, needOf, refuseOtherConditions } from "./jobs.ts";
import { catchUpLog } from "../store/matrix_log.ts";
import { type MatrixPlan, recordPlan } from "../store/matrix_plan.ts";
import { sweep } from "./sweep.ts";

/**
 * Checks the folder against the jobs, tidies up after a crash, and returns the jobs that still need
 * work. `plan` is null for a process that joins a matrix which another has planned.
 */
export function openMatrix(
  out: string,
  jobs: readonly Job[],
  plan: MatrixPlan | null,
): Promise<Job[]> {
  return withRunsLock(out, () => {
    const index = new RunIndex(out);
    index.listStrictly();
    const state = readFolderState(index);
    for (const spec of new Set(jobs.map((job) => job.spec))) refuseOtherConditions(spec, state);
    sweep(out, state.runs);
    const runs = currentOf(state.runs);
    catchUpLog(out, jobs.flatMap(({ key }) => runs.get(key) ?? []));
    if (plan) recordPlan(out, plan);
    if (plan && state.live.length === 0) endPauses(out);
    return jobs.filter(({ key }) => needOf(runs.get(key)) !== "nothing");
  });
}
