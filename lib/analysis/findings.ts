import { measuresOf } from "./comparison/comparison.ts";
import type { ComparisonResult } from "./design.ts";
import type { Tone } from "./measures/measure.ts";
import { DECISION_TONES } from "./sequential/design.ts";

/** What one measure concludes of a comparison, ready to be shown. */
export interface MeasureFinding {
  /** Such as `Quality`. */
  label: string;
  /** Such as `better`. */
  verdict: string;
  tone: Tone;
  sentence: string;
}

function decisionFinding({ decision, sentences }: ComparisonResult): MeasureFinding[] {
  if (decision === undefined) return [];
  const { verdict } = decision;
  const sentence = sentences.decision as string;
  return [{ label: "Decision", verdict, tone: DECISION_TONES[verdict], sentence }];
}

/** One finding for each measure, so that a report need not know any measure by name. */
export function findingsOf(comparison: ComparisonResult): MeasureFinding[] {
  const measured = measuresOf(comparison).map(({ measure, result }) => ({
    label: measure.label,
    verdict: result.verdict,
    tone: measure.tones[result.verdict],
    sentence: comparison.sentences[measure.name] as string,
  }));
  return [...decisionFinding(comparison), ...measured];
}
