import { agentNamed } from "../../agents/registry.ts";
import type { TurnEvidence } from "../../store/evidence.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import type { MetricContext } from "../context.ts";
import { type WorkerCommit, workerCommits } from "./work.ts";

/** Each turn's events, with the inputs and results of tools. */
export function fullEvidence(stored: StoredRun): Iterable<TurnEvidence> {
  return stored.readEvidence({ ...agentNamed(stored.meta.agent), whole: true });
}

/** None for a solution, whose commits are ours. */
export async function commitsOfWorker({ run, work }: MetricContext): Promise<WorkerCommit[]> {
  return run ? await workerCommits(work.repo, work) : [];
}
