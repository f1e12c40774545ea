// A decision's verdict from its stored runs, by the reader that stopped it.

import { bettingInterval, evidenceAbove, evidenceBelow, upperBound } from "../../stats/betting.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";
import { mean } from "../../stats/summary.ts";
import { count, distinct } from "../collections.ts";
import type { Compared, Comparison } from "../comparison/compare.ts";
import { estimateNewTask } from "../comparison/new_task.ts";
import {
  type CostBasis,
  type Dataset,
  entryKey,
  type Excluded,
  type Run,
  tally,
} from "../dataset/dataset.ts";
import type { Cost } from "../measures/cost.ts";
import { pairByTask } from "../measures/pairing.ts";
import type { Quality } from "../measures/quality.ts";
import type { Ratio } from "../measures/ratio.ts";
import { hasEnded, type Lookup, pairCosts, PairReader, type Standing } from "./reader.ts";
import { claimEvidence, type Goal, NO_GAIN_EVIDENCE, type Verdict } from "./rule.ts";
import type { Terms } from "./terms.ts";

/** How a candidate fared in `decide`, with the keys of results.json. */
export interface Decision {
  config: string;
  baseline: string;
  goal: Goal;
  gap: number;
  verdict: Verdict;
  /** Those that counted: the wins, ties and losses. */
  pairs: number;
  wins: number;
  ties: number;
  losses: number;
  /** Pairs that an invalid run took out. */
  void_pairs: number;
  /** That were begun. */
  rounds: number;
  /** With `no-gain`: the gain is below this, 95% sure. */
  gain_below: number | null;
  /** Why more pairs would bring no verdict, if they would not. */
  dead_end: Standing["deadEnd"];
  registered_at: string;
}

export interface Replayed extends Compared {
  decision: Decision;
  terms: Terms;
  standing: Standing;
}

function lookupIn({ runs, excluded }: Dataset): Lookup {
  const ended = new Map<string, Run | Excluded>();
  for (const run of excluded.filter(hasEnded)) {
    const { config: arm, task, rep } = run;
    if (arm !== null && task !== null && rep !== null) ended.set(entryKey({ arm, task, rep }), run);
  }
  for (const run of runs) ended.set(entryKey(run), run);
  return (entry) => ended.get(entryKey(entry));
}

function decisionOf(standing: Standing, terms: Terms): Decision {
  const { verdict, wins, ties, losses, next, pairs } = standing;
  return {
    config: standing.candidate,
    baseline: terms.baseline,
    goal: terms.goal,
    gap: terms.gap,
    verdict,
    pairs: pairs.length,
    wins,
    ties,
    losses,
    void_pairs: next - pairs.length,
    rounds: Math.ceil(next / terms.tasks.length),
    gain_below: verdict === "no-gain" ? upperBound(standing, NO_GAIN_EVIDENCE) : null,
    dead_end: standing.deadEnd,
    registered_at: terms.registered_at,
  };
}

function qualityVerdict(standing: Standing, terms: Terms): Quality["verdict"] {
  const needed = claimEvidence(terms);
  if (evidenceAbove(standing, 0) >= needed) return "better";
  if (evidenceBelow(standing, 0) >= needed) return "worse";
  const isWithinGap = terms.goal === "cheaper" && evidenceAbove(standing, -terms.gap) >= needed;
  return isWithinGap ? "no-worse" : "inconclusive";
}

function qualityOf(standing: Standing, terms: Terms): Quality {
  const { wins, losses, pairs } = standing;
  const estimate = pairs.length > 0
    ? { difference: (wins - losses) / pairs.length, ...bettingInterval(standing) }
    : { difference: null, low: null, high: null };
  return {
    verdict: qualityVerdict(standing, terms),
    p: null,
    p_adjusted: null,
    smallest_p: null,
    ...estimate,
    candidate: tally(pairs.map((pair) => pair.candidate)),
    baseline: tally(pairs.map((pair) => pair.baseline)),
  };
}

/** `amountsOf` gives the candidate's amount and the baseline's, or null to leave a pair out. */
function ratioOf(
  { pairs }: Standing,
  amountsOf: (candidate: Run, baseline: Run) => [number, number] | null,
  candidates: number,
): Ratio {
  const measured = pairs.flatMap(({ candidate, baseline }) => {
    const amounts = amountsOf(candidate, baseline);
    return amounts ? [{ task: candidate.task, ours: amounts[0], theirs: amounts[1] }] : [];
  });
  const logRatios = measured.map(({ ours, theirs }) => Math.log(ours / theirs));
  const interval = runningRatioInterval(logRatios, candidates);
  const isKnown = measured.length > 0;
  const whyNoInterval = isKnown ? "too wide" : "unknown";
  return {
    ratio: isKnown ? Math.exp(mean(logRatios)) : null,
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    p: null,
    candidate_mean: isKnown ? mean(measured.map(({ ours }) => ours)) : null,
    baseline_mean: isKnown ? mean(measured.map(({ theirs }) => theirs)) : null,
    tasks: distinct(measured.map(({ task }) => task)).length,
    gap: interval ? null : whyNoInterval,
  };
}

function costOf(standing: Standing, terms: Terms): Cost {
  const ratio = ratioOf(standing, pairCosts, terms.candidates.length);
  let verdict: Cost["verdict"] = "inconclusive";
  if (ratio.high !== null && ratio.high < 1) verdict = "cheaper";
  if (ratio.low !== null && ratio.low > 1) verdict = "dearer";
  return { verdict, ...ratio, p_adjusted: null };
}

function pairSeconds(candidate: Run, baseline: Run): [number, number] | null {
  return candidate.wall_s && baseline.wall_s ? [candidate.wall_s, baseline.wall_s] : null;
}

function comparedOf(standing: Standing, terms: Terms, basis: CostBasis): Compared {
  const sides = { candidate: standing.candidate, baseline: terms.baseline };
  const runs = standing.pairs.flatMap(({ candidate, baseline }) => [candidate, baseline]);
  const pairs = pairByTask(runs, sides);
  const scope = { tasks: pairs.map(({ task }) => task), confidence: 0.95, look: null };
  const capped = (side: keyof typeof sides): number =>
    count(standing.pairs, (pair) => pair[side].caps.length > 0);
  const comparison: Comparison = {
    config: sides.candidate,
    baseline: sides.baseline,
    ...scope,
    quality: qualityOf(standing, terms),
    cost: costOf(standing, terms),
    time: ratioOf(standing, pairSeconds, 1),
    new_task: estimateNewTask(pairs, basis),
    capped: { candidate: capped("candidate"), baseline: capped("baseline") },
  };
  const margin = terms.goal === "cheaper" ? terms.gap : null;
  return { comparison, context: { ...sides, ...scope, margin }, pairs, alphaShare: 1 };
}

/** Each candidate of each `decide` that the dataset holds. */
export function replayDecisions(dataset: Dataset, basis: CostBasis): Replayed[] {
  return (dataset.decided ?? []).flatMap((terms) => {
    const reader = new PairReader(terms);
    reader.read(lookupIn(dataset));
    return reader.standings.map((standing) => ({
      ...comparedOf(standing, terms, basis),
      decision: decisionOf(standing, terms),
      terms,
      standing,
    }));
  });
}
