import { quotient } from "../../stats/summary.ts";
import { dollars, spentDollars } from "../../system/text.ts";
import { times } from "../../system/wording.ts";
import { billSaves, highestSavingBill } from "./bill.ts";
import {
  type ComparisonContext,
  type Measure,
  type MeasureResult,
  pValueClause,
  type Significance,
  whyNoTasks,
} from "./measure.ts";
import { estimateRatio, type Ratio, ratioInterval } from "./ratio.ts";

/** `ratio` is that of the typical run. */
interface CostEstimate extends Ratio {
  /** The candidate's mean dollars over the baseline's. */
  bill_ratio: number | null;
  /** Some of the candidate's runs cost more than is known. */
  is_lower_bound: boolean;
}

export interface Cost extends CostEstimate, MeasureResult {
  verdict: "cheaper" | "dearer" | "inconclusive";
}

export function billRatio({ candidate_mean, baseline_mean }: Ratio): number | null {
  return quotient(candidate_mean, baseline_mean);
}

/** `$1.20 against $2.00` */
export function meansText({ candidate_mean, baseline_mean, is_lower_bound }: Cost): string {
  return `${spentDollars(candidate_mean, is_lower_bound)} against ${dollars(baseline_mean)}`;
}

function judge(
  estimate: CostEstimate,
  { p_adjusted, isSignificant }: Significance,
  { saving }: ComparisonContext,
): Cost {
  const { ratio, bill_ratio } = estimate;
  let verdict: Cost["verdict"] = "inconclusive";
  if (isSignificant && ratio! < 1 && billSaves(bill_ratio, saving)) verdict = "cheaper";
  if (isSignificant && ratio! > 1 && bill_ratio! > 1) verdict = "dearer";
  return { verdict, ...estimate, p_adjusted };
}

function claim({ verdict, high, bill_ratio }: Cost, context: ComparisonContext): string {
  const { candidate, baseline, saving } = context;
  if (verdict !== "inconclusive") return `${candidate} is ${verdict} than ${baseline}`;
  if (high !== null && high < 1 && !billSaves(bill_ratio, saving)) {
    return `${candidate} does not save enough over ${baseline}, ` +
      `which takes a bill of at most ${times(highestSavingBill(saving))}`;
  }
  return `These runs do not show whether ${candidate} costs more or less than ${baseline}`;
}

function sentence(result: Cost, context: ComparisonContext): string {
  const { candidate, baseline, tasks, confidence } = context;
  if (tasks.length === 0) return `Cost cannot be compared: ${whyNoTasks(context)}.`;
  if (result.gap === "unknown") {
    return "Cost cannot be compared: " +
      `no task has a known cost for both ${candidate} and ${baseline}.`;
  }
  const means = `${meansText(result)} for the mean run`;
  if (result.ratio === null) {
    return `There is no cost ratio of ${candidate} to ${baseline}, as a run cost $0: ${means}.`;
  }
  const evidence = ratioInterval(result, confidence) + pValueClause(result);
  const scope = result.tasks < tasks.length
    ? `, on the ${result.tasks} of ${tasks.length} tasks with costs enough`
    : "";
  return `${claim(result, context)}: ${times(result.bill_ratio!)} the bill, ${means}${scope}. ` +
    `The typical run has ${times(result.ratio)} the cost (${evidence}).`;
}

function caveats({ ratio, bill_ratio }: Cost): string[] {
  if (ratio === null || Math.log(ratio) * Math.log(bill_ratio!) >= 0) return [];
  return [
    "The mean dollars point the other way from the typical run, in which a dear task or run " +
    "counts no more than a cheap one. Your bill follows the dollars.",
  ];
}

/** Does the candidate cost more or less? */
export const cost: Measure<CostEstimate, Cost> = {
  name: "cost",
  label: "Cost",
  estimate(pairs, { basis, alpha }): CostEstimate {
    const ratio = estimateRatio(pairs, (run) => run[basis], alpha);
    const is_lower_bound = pairs.some(({ candidate }) =>
      candidate.some((run) => run.usd_is_lower_bound)
    );
    return { ...ratio, bill_ratio: billRatio(ratio), is_lower_bound };
  },
  judge,
  tones: { cheaper: "good", dearer: "bad", inconclusive: "neutral" },
  sentence,
  caveats,
};
