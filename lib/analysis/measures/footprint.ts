import { footprintSchema } from "../../metrics/footprint/footprint.ts";
import { plural, times } from "../../system/wording.ts";
import type { Run } from "../dataset/dataset.ts";
import {
  type ComparisonContext,
  type Measure,
  type MeasureResult,
  pValueClause,
} from "./measure.ts";
import { estimateRatio, type Ratio, ratioInterval } from "./ratio.ts";

export interface Footprint extends Ratio, MeasureResult {
  verdict: "smaller" | "larger" | "inconclusive";
}

/** A failed run may be small only because it is unfinished. */
export function linesIfPassed({ passed, stored }: Run): number | null {
  const lines = footprintSchema.safeParse(stored?.score.trust?.footprint).data?.source_lines;
  return passed && lines ? lines : null;
}

function sentence(result: Footprint, context: ComparisonContext): string {
  const { candidate, baseline, confidence } = context;
  const claim = result.verdict === "inconclusive"
    ? `These runs do not show whether ${candidate}'s changes are smaller or larger than ${baseline}'s`
    : `${candidate}'s changes are ${result.verdict} than ${baseline}'s`;
  const evidence = ratioInterval(result, confidence) + pValueClause(result);
  const means = `${Math.round(result.candidate_mean!)} against ${
    Math.round(result.baseline_mean!)
  }`;
  return `${claim}: ${times(result.ratio!)} the source lines (${evidence}), ` +
    `${means} for the mean passing run, on ${plural(result.tasks, "task")} that both passed.`;
}

/** Among passing runs, does the candidate change more or fewer lines of source? */
export const footprint: Measure<Ratio, Footprint> = {
  name: "footprint",
  label: "Footprint",
  estimate(pairs, { alpha }): Ratio | null {
    const estimate = estimateRatio(pairs, linesIfPassed, alpha);
    return estimate.ratio === null ? null : estimate;
  },
  judge(estimate, { p_adjusted, isSignificant }): Footprint {
    const direction = estimate.ratio! > 1 ? "larger" : "smaller";
    return { verdict: isSignificant ? direction : "inconclusive", ...estimate, p_adjusted };
  },
  tones: { smaller: "good", larger: "bad", inconclusive: "neutral" },
  sentence,
};
