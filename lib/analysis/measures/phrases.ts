import { pValue } from "../../system/wording.ts";
import type { ComparisonContext, MeasureResult } from "./measure.ts";

/** `; p = 0.02`, with the corrected p if that reads differently. Empty without a test. */
export function pValueClause({ p, p_adjusted }: MeasureResult): string {
  if (p === null || p_adjusted === null) return "";
  const plain = pValue(p);
  const corrected = pValue(p_adjusted);
  return plain === corrected ? `; ${plain}` : `; ${plain}, corrected ${corrected}`;
}

/** Why a comparison has no tasks. */
export function whyNoTasks({ candidate, baseline, look }: ComparisonContext): string {
  return look?.reps === 0
    ? `${candidate} and ${baseline} have not finished the runs of the first registered look`
    : `${candidate} and ${baseline} have no scored task in common`;
}
