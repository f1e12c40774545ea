import { dollars } from "../../system/text.ts";
import { times } from "../wording.ts";
import type { ComparisonContext, Measure, MeasureResult, Significance } from "./measure.ts";
import { pValueClause, whyNoTasks } from "./phrases.ts";
import { estimateRatio, type Ratio, ratioInterval } from "./ratio.ts";

export interface Cost extends Ratio, MeasureResult {
  verdict: "cheaper" | "dearer" | "inconclusive";
}

function judge(estimate: Ratio, { p_adjusted, isSignificant }: Significance): Cost {
  const direction = estimate.ratio! > 1 ? "dearer" : "cheaper";
  return { verdict: isSignificant ? direction : "inconclusive", ...estimate, p_adjusted };
}

function sentence(result: Cost, context: ComparisonContext): string {
  const { candidate, baseline, tasks, confidence } = context;
  if (tasks.length === 0) return `Cost cannot be compared: ${whyNoTasks(context)}.`;
  if (result.gap === "unknown") {
    return "Cost cannot be compared: " +
      `no task has a known cost for both ${candidate} and ${baseline}.`;
  }
  const means = `${dollars(result.candidate_mean)} against ${dollars(result.baseline_mean)} ` +
    "for the mean run";
  if (result.ratio === null) {
    return `There is no cost ratio of ${candidate} to ${baseline}, as a run cost $0: ${means}.`;
  }
  const claim = result.verdict === "inconclusive"
    ? `These runs do not show whether ${candidate} costs more or less than ${baseline}`
    : `${candidate} is ${result.verdict} than ${baseline}`;
  const evidence = ratioInterval(result, confidence) + pValueClause(result);
  const scope = result.tasks < tasks.length
    ? `, on the ${result.tasks} of ${tasks.length} tasks with costs enough`
    : "";
  return `${claim}: ${times(result.ratio)} the cost (${evidence}), ${means}${scope}.`;
}

function caveats({ ratio, candidate_mean, baseline_mean }: Cost): string[] {
  if (ratio === null) return [];
  const meansDisagree = Math.log(ratio) * (candidate_mean! - baseline_mean!) < 0;
  if (!meansDisagree) return [];
  return [
    "The mean dollars point the other way: the ratio is of geometric means, in which a dear " +
    "task or run counts no more than a cheap one. Your bill follows the dollars.",
  ];
}

/** Does a run of the candidate cost more or less? */
export const cost: Measure<Ratio, Cost> = {
  name: "cost",
  label: "Cost",
  estimate: (pairs, { basis, alpha }) => estimateRatio(pairs, (run) => run[basis], alpha),
  judge,
  tones: { cheaper: "good", dearer: "bad", inconclusive: "neutral" },
  sentence,
  caveats,
};
