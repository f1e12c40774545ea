import { count } from "../../system/collections.ts";
import type { Run } from "../../analysis/dataset/dataset.ts";
import { plural } from "../../system/wording.ts";
import type { PairResult, Review } from "../../store/stored_review.ts";
import { BlockedError } from "../../system/errors.ts";
import { inLanes } from "../../system/in_lanes.ts";
import { announce } from "../../system/progress.ts";
import type { Judge } from "./judge.ts";
import type { ReviewPlan, RunPair } from "./plan.ts";
import { allowedMisses, type PlantedPair } from "./planted.ts";

/** What the judge has said so far. It is filled in as answers come, so that a stop loses none. */
export type Hearing = Pick<Review, "judge" | "planted" | "pairs">;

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
