import { pValue } from "../../system/wording.ts";
import type { CostBasis, Run } from "../dataset/dataset.ts";
import type { Look } from "../fixed/looks.ts";
import type { Pair } from "./pairing.ts";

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

/** What a verdict means for the candidate. */
export type Tone = "good" | "bad" | "neutral";

/** A measure's numbers for one candidate, before the other candidates are taken into account. */
export interface Estimate {
  /** The chance of so large a difference between equal arms. Null when there is nothing to test. */
  p: number | null;
}

/** What results.json holds under a measure's name. */
export interface MeasureResult extends Estimate {
  /** The word that the measure concludes, such as `better` or `cheaper`. */
  verdict: string;
  /** `p`, corrected for the other candidates and for early looks. This one decides. */
  p_adjusted: number | null;
}

export interface EstimateOptions {
  /** Intervals have a confidence of 1 − alpha. */
  alpha: number;
  /** The field of a run that holds comparable dollars. */
  basis: CostBasis;
}

/** The outcome of a measure's test, after the correction. */
export interface Significance {
  p_adjusted: number | null;
  isSignificant: boolean;
}

/** Who is compared with whom, and on what terms. */
export interface ComparisonContext {
  candidate: string;
  baseline: string;
  /** The tasks that both arms ran. */
  tasks: string[];
  /** Of the intervals: 0.95, or more at a registered look. */
  confidence: number;
  look: Look | null;
  /** The registered fall in pass rate that still counts as no worse. */
  margin: number | null;
  /** The smallest saving worth having. */
  saving: number;
}

/**
 * One way to compare a candidate with the baseline, ending in a verdict.
 * Pairing the runs, the correction, results.json and the report are done for it.
 */
export interface Measure<E extends Estimate = Estimate, R extends MeasureResult = MeasureResult> {
  /** Its key in each comparison of results.json. */
  name: string;
  /** Its name in the report, such as `Quality`. */
  label: string;
  /** Null leaves the measure out of a comparison whose runs do not record what it needs. */
  estimate(pairs: readonly Pair<Run>[], options: EstimateOptions): E | null;
  /** Adds the verdict to the estimate. */
  judge(estimate: E, significance: Significance, context: ComparisonContext): R;
  tones: Record<R["verdict"], Tone>;
  /** The verdict with its evidence, in words that can be quoted alone. */
  sentence(result: R, context: ComparisonContext): string;
  /** Notes that keep a reader from misreading the sentence. */
  caveats?(result: R): string[];
  /** Notes on why the runs gave no verdict. */
  whyInconclusive?(result: R): string[];
}
