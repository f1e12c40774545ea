// Evidence on a difference of pass rates that stays valid however often one looks at it.
// It is the wealth of a gambler who bets on each pair. If the game is fair, that wealth ever
// reaches 40 at most once in 40 tries.

import type { Interval } from "./distributions.ts";
import { mean } from "./summary.ts";

/** Pairs in which only the candidate passed, both did the same, and only the baseline passed. */
export interface PairCounts {
  wins: number;
  ties: number;
  losses: number;
}

/** The shares of their wealth that three gamblers stake. The evidence is their mean wealth. */
const STAKES = [0.3, 0.5, 0.7];
/** Each end of a 95% interval may be wrong once in 40 tries. */
const INTERVAL_EVIDENCE = 40;
const BISECTIONS = 40;

function mirrored({ wins, ties, losses }: PairCounts): PairCounts {
  return { wins: losses, ties, losses: wins };
}

/** The evidence that the candidate's pass rate minus the baseline's is above `difference`. */
export function evidenceAbove({ wins, ties, losses }: PairCounts, difference: number): number {
  const wealths = STAKES.map((stake) => {
    const afterWin = Math.log1p(stake * (1 - difference) / (1 + difference));
    const afterTie = Math.log1p(-stake * difference / (1 + difference));
    const afterLoss = Math.log1p(-stake);
    return Math.exp(wins * afterWin + ties * afterTie + losses * afterLoss);
  });
  return mean(wealths);
}

export function evidenceBelow(counts: PairCounts, difference: number): number {
  return evidenceAbove(mirrored(counts), -difference);
}

/** The highest difference that the true one is above, with this much evidence. */
function lowerBound(counts: PairCounts, evidence: number): number {
  let shown = -1;
  let notShown = 1;
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (shown + notShown) / 2;
    if (evidenceAbove(counts, middle) >= evidence) shown = middle;
    else notShown = middle;
  }
  return shown;
}

/** The lowest difference that the true one is below, with this much evidence. */
export function upperBound(counts: PairCounts, evidence: number): number {
  return -lowerBound(mirrored(counts), evidence);
}

/** The 95% interval on the difference. */
export function bettingInterval(counts: PairCounts): Interval {
  return {
    low: lowerBound(counts, INTERVAL_EVIDENCE),
    high: upperBound(counts, INTERVAL_EVIDENCE),
  };
}
