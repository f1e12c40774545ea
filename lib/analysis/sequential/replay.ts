// A decision's verdict from its stored runs, by the reader that stopped it.

import {
  bettingInterval,
  evidenceAbove,
  type PairCounts,
  upperBound,
} from "../../stats/betting.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";
import { mean, meanOfKnown } from "../../stats/summary.ts";
import { armsIn, type Goal, type LeftOutTask, type Terms } from "../../store/decisions.ts";
import { count, distinct } from "../../system/collections.ts";
import type { Compared, Comparison } from "../comparison/comparison.ts";
import { estimateNewTask } from "../comparison/new_task.ts";
import {
  type CostBasis,
  costBasis,
  type Dataset,
  entryKey,
  type Excluded,
  type Run,
} from "../dataset/dataset.ts";
import { billRatio, type Cost } from "../measures/cost.ts";
import { pairByTask } from "../measures/pairing.ts";
import type { Quality } from "../measures/quality.ts";
import type { Ratio } from "../measures/ratio.ts";
import {
  countedPairs,
  hasEnded,
  type Lookup,
  PairReader,
  type ScoredPair,
  type Standing,
} from "./reader.ts";
import {
  chances,
  claimEvidence,
  falls,
  holds,
  NO_GAIN_EVIDENCE,
  showsSaving,
  type Verdict,
} from "./rule.ts";

/** How a candidate fared in `decide`, with the keys of results.json. */
export interface Decision {
  /** Its number in `history`. The candidates of one `decide` share it. */
  id: number;
  config: string;
  baseline: string;
  goal: Goal;
  gap: number;
  saving: number;
  verdict: Verdict;
  /** Those that counted: the wins, ties and losses. */
  pairs: number;
  wins: number;
  ties: number;
  losses: number;
  /** Of those, the pairs in which one side has no score, and was read against the candidate. */
  missing_pairs: number;
  /** Pairs in which neither side has a score. */
  void_pairs: number;
  /** That were begun. */
  rounds: number;
  /** With `no-gain`: the gain is below this, 95% sure. */
  gain_below: number | null;
  /** Why more pairs would bring no verdict, if they would not. */
  dead_end: Standing["deadEnd"];
  /** The decision whose stored runs are the baseline, if any. */
  since: number | null;
  /** Each rule that the candidate must keep. A loss is a pair in which it alone broke the rule. */
  rules: (PairCounts & { rule: string })[];
  left_out: LeftOutTask[];
  registered_at: string;
}

export interface Replayed extends Compared {
  decision: Decision;
  terms: Terms;
  standing: Standing;
  /** False if too few pairs are its own, so that the cost's figures are of all pairs. */
  isCostJudged: boolean;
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
    id: terms.id,
    config: standing.candidate,
    baseline: terms.baseline,
    goal: terms.goal,
    gap: terms.gap,
    saving: terms.saving,
    verdict,
    pairs: countedPairs(standing),
    wins,
    ties,
    losses,
    missing_pairs: countedPairs(standing) - pairs.length,
    void_pairs: standing.voidPairs,
    rounds: Math.ceil(next / terms.tasks.length),
    gain_below: verdict === "no-gain" ? upperBound(standing, NO_GAIN_EVIDENCE) : null,
    dead_end: standing.deadEnd,
    since: terms.since?.decision ?? null,
    rules: [...standing.rules].map(([rule, counts]) => ({ rule, ...counts })),
    left_out: terms.left_out ?? [],
    registered_at: terms.registered_at,
  };
}

function qualityVerdict(standing: Standing, terms: Terms): Quality["verdict"] {
  if (evidenceAbove(standing, 0) >= claimEvidence(terms)) return "better";
  if (falls(standing, terms)) return "worse";
  return terms.goal !== "better" && holds(standing, terms) ? "no-worse" : "inconclusive";
}

function qualityOf(standing: Standing, terms: Terms): Quality {
  const pairs = countedPairs(standing);
  const estimate = pairs > 0
    ? { difference: (standing.wins - standing.losses) / pairs, ...bettingInterval(standing) }
    : { difference: null, low: null, high: null };
  return {
    verdict: qualityVerdict(standing, terms),
    p: null,
    p_adjusted: null,
    smallest_p: null,
    ...estimate,
    ...standing.passes,
  };
}

type Amount = CostBasis | "wall_s";

function measuredIn(pairs: readonly ScoredPair[], amount: Amount): ScoredPair[] {
  return pairs.filter(({ candidate, baseline }) =>
    candidate[amount] !== null && baseline[amount] !== null
  );
}

/** Each pair counts equally, and must have the amount on both sides. */
function ratioOf(pairs: readonly ScoredPair[], amount: Amount, candidates: number): Ratio {
  const logRatios = pairs
    .map(({ candidate, baseline }) => Math.log(candidate[amount]! / baseline[amount]!))
    .filter(Number.isFinite);
  const interval = runningRatioInterval(logRatios, candidates);
  const meanOf = (side: "candidate" | "baseline"): number | null =>
    meanOfKnown(pairs.map((pair) => pair[side][amount]));
  let gap: Ratio["gap"] = interval ? null : "too wide";
  if (logRatios.length === 0) gap = pairs.length > 0 ? "zero" : "unknown";
  return {
    ratio: logRatios.length > 0 ? Math.exp(mean(logRatios)) : null,
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    p: null,
    candidate_mean: meanOf("candidate"),
    baseline_mean: meanOf("baseline"),
    tasks: distinct(pairs.map(({ candidate }) => candidate.task)).length,
    gap,
  };
}

function costVerdict({ costs, worstCosts }: Standing, terms: Terms): Cost["verdict"] {
  if (showsSaving(worstCosts, terms)) return "cheaper";
  const interval = runningRatioInterval(costs.logRatios, chances(terms));
  return interval && interval.low > 1 && costs.billRatio! > 1 ? "dearer" : "inconclusive";
}

/** The decision's own pairs. While those are too few for an interval, all pairs are shown. */
function costPairsOf(standing: Standing, terms: Terms, basis: CostBasis): ScoredPair[] {
  const priced = measuredIn(standing.pairs, basis);
  const hasInterval = runningRatioInterval(standing.costs.logRatios, chances(terms));
  return hasInterval ? priced.filter(({ isOwn }) => isOwn) : priced;
}

function replayOf(standing: Standing, terms: Terms, basis: CostBasis): Replayed {
  const sides = { candidate: standing.candidate, baseline: terms.baseline };
  const runs = standing.pairs.flatMap(({ candidate, baseline }) => [candidate, baseline]);
  const pairs = pairByTask(runs, sides);
  const scope = { tasks: pairs.map(({ task }) => task), confidence: 0.95, look: null };
  const capped = (side: keyof typeof sides): number =>
    count(standing.pairs, (pair) => pair[side].caps.length > 0);
  const missing = (side: keyof typeof sides): number =>
    count(standing.missing, ({ config }) => config === sides[side]);
  const costPairs = costPairsOf(standing, terms, basis);
  const isCostJudged = costPairs.every(({ isOwn }) => isOwn);
  const ratio = ratioOf(costPairs, basis, chances(terms));
  const comparison: Comparison = {
    config: sides.candidate,
    baseline: sides.baseline,
    ...scope,
    quality: qualityOf(standing, terms),
    cost: {
      verdict: isCostJudged ? costVerdict(standing, terms) : "inconclusive",
      ...ratio,
      bill_ratio: billRatio(ratio),
      is_lower_bound: costPairs.some(({ candidate }) => candidate.usd_is_lower_bound),
      p_adjusted: null,
    },
    time: ratioOf(measuredIn(standing.pairs, "wall_s"), "wall_s", 1),
    new_task: estimateNewTask(pairs, basis),
    capped: { candidate: capped("candidate"), baseline: capped("baseline") },
    missing: { candidate: missing("candidate"), baseline: missing("baseline") },
    withheld: [],
  };
  const { candidate, baseline } = standing.passes;
  const margin = terms.goal === "better" ? null : terms.gap;
  return {
    comparison,
    context: { ...sides, ...scope, margin, saving: terms.saving },
    pairs,
    costPairs: costPairs.map(({ candidate, baseline }) => (
      { task: candidate.task, candidate: [candidate], baseline: [baseline] }
    )),
    passRates: candidate.n === 0
      ? null
      : { candidate: candidate.passes / candidate.n, baseline: baseline.passes / baseline.n },
    decision: decisionOf(standing, terms),
    terms,
    standing,
    isCostJudged,
  };
}

/**
 * Each candidate of each `decide` that the dataset holds, with dollars in the report's `basis`.
 * A verdict goes by the basis of its own arms, so that later runs of others cannot change it.
 */
export function replayDecisions(dataset: Dataset, basis: CostBasis): Replayed[] {
  return (dataset.decided ?? []).flatMap((terms) => {
    const ownRuns = dataset.runs.filter(({ arm }) => armsIn(terms).includes(arm));
    const reader = new PairReader(terms, costBasis(ownRuns));
    reader.read(lookupIn(dataset));
    return reader.standings.map((standing) => replayOf(standing, terms, basis));
  });
}
