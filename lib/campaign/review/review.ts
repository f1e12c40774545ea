import { join } from "@std/path";
import type { Run } from "../../analysis/dataset/dataset.ts";
import type { Analysis } from "../../analysis/results.ts";
import type { Bench } from "../../bench/bench.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { Asker } from "../../run/questions/asker.ts";
import { FORMAT } from "../../store/meta.ts";
import { questionsSpend } from "../../store/question_bill.ts";
import { type PairResult, type Review, StoredReview } from "../../store/stored_review.ts";
import { count } from "../../system/collections.ts";
import { asFault, BlockedError, type FlowbenchError, UsageError } from "../../system/errors.ts";
import { inLanes } from "../../system/concurrency.ts";
import { withLock } from "../../system/lock.ts";
import { announce } from "../../system/progress.ts";
import { readUserText } from "../../system/user_text.ts";
import { plural } from "../../system/wording.ts";
import { Judge } from "./judge.ts";
import { planReview, type ReviewPlan, type RunPair } from "./plan.ts";
import { allowedMisses, type PlantedPair } from "./planted.ts";
import { DEFAULT_RUBRIC } from "./prompt.ts";

/** What the judge has said so far. It is filled in as answers come, so that a stop loses none. */
type Hearing = Pick<Review, "judge" | "planted" | "pairs">;

const LANES = 4;
const SIDES = { first: "candidate", second: "baseline", tie: "tie" } as const;

/** It stops as soon as the judge has failed, which saves the price of the other pairs. */
async function testJudge(judge: Judge, pairs: PlantedPair[], hearing: Hearing): Promise<void> {
  for (const pair of pairs) {
    const { task, flaw, is_longer } = pair;
    const ruling = await judge.rule(pair);
    if (ruling === null) {
      throw new BlockedError("the judge gave no usable answer to a planted pair");
    }
    const is_right = ruling.preferred === "first";
    hearing.planted.push({ task, flaw, is_longer, is_right, reasons: ruling.reasons });
    announce(`planted in ${task}, ${flaw}: ${is_right ? "found" : "missed"}`);
    if (count(hearing.planted, (result) => !result.is_right) > allowedMisses(pairs)) {
      hearing.judge = "refused";
      return;
    }
  }
  hearing.judge = "accepted";
}

function identityOf({ id, stored }: Run): PairResult["candidate_run"] {
  return { id, started_at: stored!.meta.started_at };
}

async function judgePair(judge: Judge, pair: RunPair): Promise<PairResult | null> {
  const ruling = await judge.rule(pair);
  if (ruling === null) return null;
  const { task, candidate, baseline } = pair;
  announce(`judged ${candidate.id} against ${baseline.id}`);
  return {
    task,
    config: candidate.arm,
    candidate_run: identityOf(candidate),
    baseline_run: identityOf(baseline),
    preferred: SIDES[ruling.preferred],
    reasons: ruling.reasons,
  };
}

/** Tests the judge, and only if it passes shows it the runs. Throws if it cannot finish. */
export async function hear(judge: Judge, plan: ReviewPlan, hearing: Hearing): Promise<void> {
  await testJudge(judge, plan.planted, hearing);
  if (hearing.judge === "refused") return;
  const results: (PairResult | null)[] = [];
  const steps = plan.pairs.map((pair, index) => async (): Promise<void> => {
    results[index] = await judgePair(judge, pair);
  });
  try {
    await inLanes(LANES, steps);
  } finally {
    hearing.pairs = results.flatMap((result) => result ?? []);
  }
  const unanswered = plan.pairs.length - hearing.pairs.length;
  if (unanswered === 0) return;
  throw new BlockedError(`the judge gave no usable answer to ${plural(unanswered, "pair")}`);
}

function rubricOf({ root, review }: Bench): string {
  if (review?.rubric === undefined) return DEFAULT_RUBRIC;
  const path = join(root, review.rubric);
  const rubric = readUserText(path).trim();
  if (rubric !== "") return rubric;
  throw new UsageError(`${path} is empty. Write what makes one change better than another.`);
}

/** Reviews a campaign's passing runs, and stores the result. Gives what stopped it, if anything. */
export async function reviewRuns(
  { runs, results }: Analysis,
  { campaign, signal }: { campaign: Campaign; signal: AbortSignal },
): Promise<FlowbenchError | null> {
  const { bench, out, tag, rehearsal } = campaign;
  const rubric = rubricOf(bench);
  const plan = await planReview(runs, { bench, baseline: results.baseline });
  const stored = new StoredReview(out, tag);
  const asker = await Asker.open(campaign, { purpose: stored.name, signal });
  const judge = new Judge(asker, rubric, stored);

  // Two reviews at once would pay for the same answers.
  return await withLock(join(stored.folder, ".lock"), async () => {
    asker.announcePrice(judge.openQuestions([...plan.planted, ...plan.pairs]));
    const hearing: Hearing = { judge: "untested", planted: [], pairs: [] };
    const stop = await hear(judge, plan, hearing).then(() => null, asFault);
    stored.write({
      format: FORMAT,
      rehearsal,
      baseline: plan.baseline,
      agent: judge.agent,
      model: judge.model,
      rubric,
      stopped: stop?.message ?? null,
      ...hearing,
      too_large: plan.tooLarge,
      ...questionsSpend(out, stored.name),
    });
    return stop;
  });
}
