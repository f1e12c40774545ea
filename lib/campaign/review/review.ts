import { join } from "@std/path";
import type { Analysis } from "../../analysis/results.ts";
import type { Bench } from "../../bench/bench.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { Asker } from "../../run/questions/asker.ts";
import { FORMAT } from "../../store/meta.ts";
import { questionsSpend } from "../../store/question_bill.ts";
import { StoredReview } from "../../store/stored_review.ts";
import { asFault, type FlowbenchError, UsageError } from "../../system/errors.ts";
import { withLock } from "../../system/lock.ts";
import { readUserText } from "../../system/user_text.ts";
import { hear, type Hearing } from "./hear.ts";
import { Judge } from "./judge.ts";
import { planReview } from "./plan.ts";
import { DEFAULT_RUBRIC } from "./prompt.ts";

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
