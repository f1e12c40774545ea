import { type Failure, FAILURES } from "../../store/score.ts";
import { count } from "../../system/collections.ts";
import type { Run } from "../dataset/dataset.ts";

export interface FailureSummary {
  /** How many runs failed for each reason. */
  failures: Record<Failure, number>;
  /** The runs that did not test after their last edit, of the `n` whose evidence shows it. */
  untested_finish: { runs: number; n: number };
}

export function failureSummary(runs: readonly Run[]): FailureSummary {
  const counts = FAILURES.map((kind) => [kind, count(runs, (run) => run.failure === kind)]);
  const seen = runs
    .map((run) => run.stored?.score.trust?.untested_finish)
    .filter((isUntested) => typeof isUntested === "boolean");
  return {
    failures: Object.fromEntries(counts),
    untested_finish: { runs: count(seen, Boolean), n: seen.length },
  };
}
