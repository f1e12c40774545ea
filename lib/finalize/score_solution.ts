import type { Task } from "../bench/task.ts";
import { measureMetrics } from "../metrics/measure.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import type { TurnRecord } from "../store/ledger.ts";
import type { MilestoneScore, Score } from "../store/score.ts";
import { patchedSubmission } from "../workspace/solutions.ts";
import { withFoundGuards } from "./checks/found_guards.ts";
import { metricContext } from "./metric_context.ts";
import { milestoneSpending } from "./reaccount.ts";
import { type Scored, scoreSubmission } from "./score_submission.ts";

export function milestoneScores(
  scored: readonly Scored[],
  turns: readonly TurnRecord[],
): MilestoneScore[] {
  return scored.map(({ passed, hidden, suite, typecheck }, index) => (
    {
      milestone: index + 1,
      passed,
      hidden,
      suite,
      typecheck,
      ...milestoneSpending(turns, index + 1),
    }
  ));
}

export interface SolutionScore extends Scored {
  /** Every milestone; the fields above are the last one's. */
  all: Scored[];
  /** Null unless asked for. */
  trust: Score["trust"];
}

/**
 * Scores patches, one list a milestone, as a worker's result is scored.
 * `[[]]` is the untouched base.
 * No check is run again, so that a flaky one shows.
 */
export async function scoreSolution(
  written: Task,
  options: {
    patches: readonly string[][];
    sandbox: BenchSandbox;
    trust?: boolean;
    signal?: AbortSignal;
  },
): Promise<SolutionScore> {
  const task = await withFoundGuards(written, options);
  using submission = await patchedSubmission(task, options.patches);
  const scoring = { task, submission, sandbox: options.sandbox, signal: options.signal };
  const all = await scoreSubmission(scoring);
  const score = { ...all.at(-1) as Scored, all, trust: null };
  if (!options.trust) return score;
  const milestones = milestoneScores(all, []);
  const context = await metricContext(scoring, { scored: all, milestones, run: null });
  const { trust } = await measureMetrics(context);
  return { ...score, trust };
}
