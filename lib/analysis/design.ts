// What a comparison is, whichever method made it. The methods are in fixed/ and sequential/.

import { type Breakdown, breakdownOf } from "./comparison/breakdown.ts";
import type { Compared, Comparison, Deviation, Survival } from "./comparison/comparison.ts";
import type { Headline } from "./comparison/headline.ts";
import type { Sentences } from "./comparison/sentences.ts";
import type { CostBasis } from "./dataset/dataset.ts";
import type { Decision } from "./sequential/replay.ts";

/** One candidate, as its design judges it. */
export interface Judged extends Compared {
  /** By the design's rule alone. A deviation may yet void it. */
  survival: Survival;
  sentences: Sentences;
  /** `objection` is why a candidate that won is turned down, if it is. */
  headline(objection: string | null): Headline;
  decision?: Decision;
}

/** A method, applied to the runs that it may read. */
export interface Design {
  candidates: Judged[];
  /** How those runs depart from what was fixed beforehand. */
  deviations: Deviation[];
  /** The user chose a rule for the gate, so the advice follows the gate. */
  hasUsersRule: boolean;
}

/** A comparison with its wording and its outcome at the gate. */
export interface ComparisonResult extends Comparison, Breakdown {
  headline: Headline;
  sentences: Sentences;
  gate: Survival;
  /** Only if `decide` made it. */
  decision?: Decision;
}

const VOIDED: Survival = {
  survives: false,
  reason: "this is not the registered experiment: see the deviations",
};

export function conclude(design: Design, basis: CostBasis): ComparisonResult[] {
  const isVoided = design.deviations.some(({ voids }) => voids);
  return design.candidates.map((judged) => {
    const { comparison, decision, sentences } = judged;
    const gate = isVoided ? VOIDED : judged.survival;
    const isTurnedDown = (design.hasUsersRule || isVoided) && !gate.survives;
    return {
      ...comparison,
      ...breakdownOf(judged, basis),
      ...decision && { decision },
      headline: judged.headline(isTurnedDown ? gate.reason : null),
      sentences,
      gate,
    };
  });
}
