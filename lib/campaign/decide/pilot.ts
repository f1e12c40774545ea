// What a decision that ran out of money has learnt about the one that it would take.

import type { Run } from "../../analysis/dataset/dataset.ts";
import { runPrice } from "../../analysis/forecast/price.ts";
import { pairsToVerdict } from "../../analysis/sequential/project.ts";
import type { Standing } from "../../analysis/sequential/reader.ts";
import { amplePairs } from "../../analysis/sequential/rule.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import { meanOfKnown, most, quotient, sumIfKnown } from "../../stats/summary.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { laneLimit, scoringPlaces } from "../capacity.ts";
import { campaignSpend } from "../spend.ts";
import type { OpenDecision } from "./decide.ts";

/** What it takes to go on to a verdict. */
export interface Remainder {
  pairs: number;
  usd: number | null;
  /** The `--budget` that covers it, with what is spent. */
  budget_usd: number | null;
  /** With set-up and scoring. */
  hours: number | null;
}

/** With the keys of `--json`. */
export interface Pilot {
  /** About half of all decisions end within `likely`, and nine in ten within `at_most`. */
  likely: Remainder;
  at_most: Remainder;
  lanes: number;
  /** The share of its runs that the baseline failed, which is the most that can be gained. */
  room: number | null;
}

/** Pairs are read in order, so lanes wait for a slow run. It is from the benchmark `hours`. */
const ADDED_LANES_USE = 0.6;
const TRIALS = 100;
/** A simulated decision is given up at this many times the pairs that most need. */
const PATIENCE = 3;

/** Over the pairs of the candidate that has the most. */
export function baselinePasses(standings: readonly Standing[]): Tally {
  return standings.map(({ passes }) => passes.baseline).sort((a, b) => b.n - a.n)[0];
}

/** The seconds for which a run holds a lane, and those for which it holds a place in scoring. */
function secondsOf({ wall_s, stored }: Run): { lane: number; scoring: number } {
  const { setup_s, scoring_s } = new StoredRun(stored!.folder).readTiming();
  return { lane: setup_s + wall_s! + scoring_s, scoring: scoring_s };
}

/** Null unless more money would bring a verdict. */
export function pilotOf(decision: OpenDecision, runs: readonly Run[]): Pilot | null {
  const { campaign, terms, pairs } = decision;
  if (pairs.open.length === 0) return null;
  const lanes = laneLimit(campaign);
  const busyLanes = Math.min(lanes, 2 + ADDED_LANES_USE * (lanes - 2));
  const spent = campaignSpend(campaign, campaign.settings.prices);
  const stored = terms.since?.runs.length ?? Infinity;
  const simulated = pairs.open.map((standing) => {
    const most = Math.min(PATIENCE * amplePairs(terms.gap), stored - standing.next);
    return pairsToVerdict(standing, terms, { trials: TRIALS, most });
  });

  const remainder = (share: number): Remainder => {
    const left = simulated.map((trials) => trials[Math.ceil(share * TRIALS) - 1]);
    const counts = new Map(pairs.open.map(({ candidate }, index) => [candidate, left[index]]));
    if (!terms.since) counts.set(terms.baseline, most(left));
    const total = (ofRun: (run: Run) => number | null): number | null =>
      sumIfKnown([...counts].map(([arm, toMake]) => {
        const usual = meanOfKnown(runs.filter((run) => run.arm === arm).map(ofRun));
        return usual === null ? null : usual * toMake;
      }));
    const usd = total(runPrice);
    const [inLanes, inScoring] = (["lane", "scoring"] as const)
      .map((place) => total((run) => secondsOf(run)[place]));
    const seconds = inLanes === null
      ? null
      : Math.max(inLanes / busyLanes, inScoring! / scoringPlaces(campaign));
    return {
      pairs: most(left),
      usd,
      budget_usd: usd === null ? null : Math.ceil(spent + usd),
      hours: seconds === null ? null : seconds / 3600,
    };
  };
  const { passes, n } = baselinePasses(pairs.standings);
  // The simulations know the rates only from the pilot, so they are taken with a margin.
  return { likely: remainder(0.5), at_most: remainder(0.95), lanes, room: quotient(n - passes, n) };
}
