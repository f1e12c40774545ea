// Tells a run that fails by a fault of its own from one that met an outage.

import type { IndexedRun } from "./run_index.ts";

type Ended = Pick<IndexedRun, "meta" | "score">;

/** The other endings of a blocked run concern the account, and stop every lane. */
const PASSING_BLOCKS = ["provider_error", "stalled"];
/** A leak would recur, and checks that cannot run here need no new turns. */
const WORTH_ANOTHER_ATTEMPT = ["setup", "agent_error"];

/** It was blocked by what may be an outage. */
export function mayHaveMetOutage({ score }: Ended): boolean {
  return score?.status === "blocked" && PASSING_BLOCKS.includes(score.end_reason);
}

/** Whether a run that began after this one had ended was scored. */
export function providerWorkedSince(blocked: IndexedRun, runs: readonly IndexedRun[]): boolean {
  return runs.some(({ meta, score }) =>
    score?.status === "scored" && Date.parse(meta.started_at) > (blocked.finishedAt ?? Infinity)
  );
}

/** After such an attempt, a run gets one more. */
export function failedByItself(attempt: IndexedRun, runs: readonly IndexedRun[]): boolean {
  if (mayHaveMetOutage(attempt)) return providerWorkedSince(attempt, runs);
  return attempt.score?.status === "invalid";
}

/** Whether a run has no score and has had its attempts, so that a decision goes on without it. */
export function isGivenUp(run: Ended): boolean {
  const { meta, score } = run;
  if (mayHaveMetOutage(run)) return meta.failed_before?.includes("blocked") ?? false;
  if (score?.status !== "invalid") return false;
  const hasFailedBefore = meta.failed_before?.includes("invalid");
  return hasFailedBefore || !WORTH_ANOTHER_ATTEMPT.includes(score.end_reason);
}
