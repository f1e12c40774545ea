import { measuresOf } from "./comparison/compare.ts";
import type { Tone } from "./measures/measure.ts";
import type { ComparisonResult } from "./results.ts";

/** What one measure concludes of a comparison, ready to be shown. */
export interface MeasureFinding {
  /** Such as `Quality`. */
  label: string;
  /** Such as `better`. */
  verdict: string;
  tone: Tone;
  sentence: string;
}

/** One finding for each measure, so that a report need not know any measure by name. */
export function findingsOf(comparison: ComparisonResult): MeasureFinding[] {
  return measuresOf(comparison).map(({ measure, result }) => ({
    label: measure.label,
    verdict: result.verdict,
    tone: measure.tones[result.verdict],
    sentence: comparison.sentences[measure.name] as string,
  }));
}
