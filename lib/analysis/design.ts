// What a comparison is, whichever method made it. The methods are in fixed/ and sequential/.

import { type Breakdown, breakdownOf } from "./comparison/breakdown.ts";
import type { Compared, Comparison, Deviation, Survival } from "./comparison/comparison.ts";
import { type Conventions, conventionsOf } from "./comparison/conventions.ts";
import type { Framing, Headline } from "./comparison/headline.ts";
import type { Sentences } from "./comparison/sentences.ts";
import { retitled, type Titles } from "./comparison/titles.ts";
import type { CostBasis } from "./dataset/dataset.ts";
import type { Decision } from "./sequential/replay.ts";

/** One candidate, as its design judges it. */
export interface Judged extends Compared {
  /** By the design's rule alone. A deviation may yet void it. */
  survival: Survival;
  describe(titles: Titles, framing: Framing): { headline: Headline; sentences: Sentences };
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
  conventions: Conventions;
  /** Only if `decide` made it. */
  decision?: Decision;
}

const VOIDED: Survival = {
  survives: false,
  reason: "this is not the registered experiment: see the deviations",
};

export function gateOf({ deviations }: Design, { survival }: Judged): Survival {
  return deviations.some(({ voids }) => voids) ? VOIDED : survival;
}

export function conclude(
  design: Design,
  { basis, titles, showsBaselineRate }: {
    basis: CostBasis;
    titles: Titles;
    showsBaselineRate: boolean;
  },
): ComparisonResult[] {
  return design.candidates.map((judged) => {
    const { decision, pairs } = judged;
    const gate = gateOf(design, judged);
    const isTurnedDown = (design.hasUsersRule || gate === VOIDED) && !gate.survives;
    const objection = isTurnedDown ? gate.reason : null;
    return {
      ...retitled(judged, titles).comparison,
      ...breakdownOf(judged, basis),
      conventions: conventionsOf(pairs),
      ...decision && { decision },
      ...judged.describe(titles, { objection, showsBaselineRate }),
      gate,
    };
  });
}
