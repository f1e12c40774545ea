import { countedPairs, type Standing } from "../../analysis/decision/reader.ts";
import { plural, points, times } from "../../system/wording.ts";
import { bettingInterval } from "../../stats/betting.ts";
import type { Interval } from "../../stats/distributions.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";
import { columns } from "../../system/text.ts";

/** Cells on each side of zero, of ten points each. */
const HALF_BAR = 10;

/** The interval on a scale from −100 to +100 points, such as `·······━━━╋━━━━······`. */
function bar({ low, high }: Interval): string {
  return Array.from({ length: 2 * HALF_BAR + 1 }, (_, cell) => {
    const step = cell - HALF_BAR;
    if (step === 0) return low <= 0 && high >= 0 ? "╋" : "│";
    return step >= Math.round(low * HALF_BAR) && step <= Math.round(high * HALF_BAR) ? "━" : "·";
  }).join("");
}

/** A line for each candidate, with its intervals as they stand. */
export function standingLines(standings: readonly Standing[]): string {
  return columns(standings.map((standing) => {
    const quality = bettingInterval(standing);
    const cost = runningRatioInterval(standing.costs.logRatios, standings.length);
    const { billRatio } = standing.costs;
    return [
      standing.candidate,
      plural(countedPairs(standing), "pair"),
      bar(quality),
      `${points(quality.low)} to ${points(quality.high)} points`,
      billRatio === null ? "" : `bill ${times(billRatio)}`,
      cost ? `typical run ${times(cost.low)} to ${times(cost.high)}` : "",
      standing.verdict === "inconclusive" ? "" : standing.verdict,
    ];
  }));
}
