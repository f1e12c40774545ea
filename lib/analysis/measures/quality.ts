import { ALPHA } from "../../stats/distributions.ts";
import { exactP, smallestP } from "../../stats/exact_p.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import { rateDifference } from "../../stats/rate_difference.ts";
import { confidence, plural, points, pValue } from "../../system/wording.ts";
import { type Run, tally } from "../dataset/dataset.ts";
import {
  type ComparisonContext,
  type Estimate,
  type EstimateOptions,
  type Measure,
  type MeasureResult,
  pValueClause,
  type Significance,
  whyNoTasks,
} from "./measure.ts";
import { mapSides, type Pair } from "./pairing.ts";

interface PassRates extends Estimate {
  /** The least `p` that this many runs could have given. */
  smallest_p: number | null;
  /** The candidate's pass rate minus the baseline's. */
  difference: number | null;
  low: number | null;
  high: number | null;
  candidate: Tally;
  baseline: Tally;
}

export interface Quality extends PassRates, MeasureResult {
  verdict: "better" | "worse" | "no-worse" | "inconclusive";
}

function estimate(pairs: readonly Pair<Run>[], { alpha }: EstimateOptions): PassRates {
  const totals = {
    candidate: tally(pairs.flatMap((pair) => pair.candidate)),
    baseline: tally(pairs.flatMap((pair) => pair.baseline)),
  };
  if (pairs.length === 0) {
    return { p: null, smallest_p: null, difference: null, low: null, high: null, ...totals };
  }
  const tallies = mapSides(pairs, tally);
  return {
    p: exactP(tallies),
    smallest_p: smallestP(mapSides(tallies, ({ n }) => n)),
    ...rateDifference(tallies, alpha),
    ...totals,
  };
}

function judge(
  rates: PassRates,
  { p_adjusted, isSignificant }: Significance,
  { margin }: ComparisonContext,
): Quality {
  const isWithinMargin = margin !== null && rates.low !== null && rates.low > -margin;
  let verdict: Quality["verdict"] = "inconclusive";
  if (isSignificant) verdict = rates.difference! > 0 ? "better" : "worse";
  else if (isWithinMargin) verdict = "no-worse";
  return { verdict, p_adjusted, ...rates };
}

function claim({ verdict }: Quality, { candidate, baseline, margin }: ComparisonContext): string {
  switch (verdict) {
    case "better":
      return `${candidate} passes more often than ${baseline}`;
    case "worse":
      return `${candidate} passes less often than ${baseline}`;
    case "no-worse":
      return `${candidate} is no worse than ${baseline}, ` +
        `within the margin of ${points(-margin!)} points`;
    case "inconclusive":
      return "These runs do not show whether " +
        `${candidate} passes more or less often than ${baseline}`;
  }
}

function sentence(result: Quality, context: ComparisonContext): string {
  if (result.difference === null) return `Quality cannot be compared: ${whyNoTasks(context)}.`;
  const { candidate, baseline, low, high } = result;
  const passes = `${candidate.passes}/${candidate.n} against ${baseline.passes}/${baseline.n}`;
  const byTask = context.tasks.length > 1 ? " task by task" : "";
  const difference = `a difference of ${points(result.difference)} points${byTask}`;
  const interval = `${confidence(context.confidence)} interval ${points(low!)} to ${points(high!)}`;
  const evidence = interval + pValueClause(result);
  const when = context.look ? `, at the look after ${plural(context.look.reps, "rep")}` : "";
  return `${claim(result, context)}: ${passes}, ${difference} (${evidence})${when}.`;
}

function caveats({ candidate, baseline, difference }: Quality): string[] {
  const pooledDifference = candidate.passes / candidate.n - baseline.passes / baseline.n;
  const totalsDisagree = pooledDifference * (difference ?? 0) < 0;
  if (!totalsDisagree) return [];
  return [
    "The totals of passes point the other way, as the two ran some tasks more often than " +
    "others. The difference compares like with like.",
  ];
}

function whyInconclusive({ smallest_p, low, high }: Quality): string[] {
  if (smallest_p !== null && smallest_p > ALPHA) {
    return [`No outcome of so few runs could decide quality: at best, ${pValue(smallest_p)}.`];
  }
  const excludesZero = low !== null && low * high! > 0;
  if (!excludesZero) return [];
  return [
    "The interval on quality leaves out 0, but it only describes: " +
    "the corrected test decides.",
  ];
}

/** Does the candidate pass more or less often? */
export const quality: Measure<PassRates, Quality> = {
  name: "quality",
  label: "Quality",
  estimate,
  judge,
  tones: { "better": "good", "no-worse": "good", "worse": "bad", "inconclusive": "neutral" },
  sentence,
  caveats,
  whyInconclusive,
};
