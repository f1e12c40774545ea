import { ALPHA } from "../../stats/distributions.ts";
import { exactP, smallestP } from "../../stats/exact_p.ts";
import { rateDifference } from "../../stats/rate_difference.ts";
import { sum } from "../../stats/summary.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import { tally } from "../summaries/cells.ts";
import type { Run } from "../dataset/dataset.ts";
import { mapSides, type Pair } from "./pairing.ts";

export interface Quality {
  verdict: "better" | "worse" | "no-worse" | "inconclusive";
  /** Null when there is nothing to test. */
  p: number | null;
  /** Corrected for the other candidates, and for early looks. This one decides. */
  p_adjusted: number | null;
  /** The least `p` that this many runs could have given. */
  smallest_p: number | null;
  /** Candidate minus baseline, as a rate. */
  difference: number | null;
  low: number | null;
  high: number | null;
  candidate: Tally;
  baseline: Tally;
}

/** The numbers, with the verdict still open: it depends on the other candidates. */
export function measureQuality(pairs: readonly Pair<Run>[], alpha: number): Quality {
  const strata = mapSides(pairs, tally);
  const total = (side: "candidate" | "baseline"): Tally => ({
    passes: sum(strata.map((stratum) => stratum[side].passes)),
    n: sum(strata.map((stratum) => stratum[side].n)),
  });
  const test = strata.length === 0
    ? { p: null, smallest_p: null, difference: null, low: null, high: null }
    : {
      p: exactP(strata),
      smallest_p: smallestP(mapSides(strata, ({ n }) => n)),
      ...rateDifference(strata, alpha),
    };
  return {
    verdict: "inconclusive",
    p_adjusted: null,
    ...test,
    candidate: total("candidate"),
    baseline: total("baseline"),
  };
}

export function judgeQuality(
  quality: Quality,
  p_adjusted: number | null,
  margin: number | null,
): Quality {
  let verdict: Quality["verdict"] = "inconclusive";
  if (p_adjusted !== null && p_adjusted <= ALPHA) {
    verdict = quality.difference! > 0 ? "better" : "worse";
  } else if (margin !== null && quality.low !== null && quality.low > -margin) verdict = "no-worse";
  return { ...quality, verdict, p_adjusted };
}
