// A few runs of each candidate on the open tasks. They choose what to test, and show nothing.

import { ruleMark } from "../../analysis/comparison/habits.ts";
import { costBasis, type Run } from "../../analysis/dataset/dataset.ts";
import { ROUNDING } from "../../analysis/measures/bill.ts";
import { Costs, type Question } from "../../analysis/sequential/rule.ts";
import { sum } from "../../stats/summary.ts";
import type { Candidate } from "../../store/search.ts";
import { distinct } from "../../system/collections.ts";
import { joinCuts } from "../ablate/cuts.ts";

export type ScreenTerms = Pick<Question, "goal" | "gap" | "saving"> & { keep: readonly string[] };

/** A candidate's run is null if it got no score. */
export type ScreenPair = { candidate: Run | null; baseline: Run };

/** A candidate that seems to save nothing by the first of these gets no more runs. */
const HALFWAY_PAIRS = 6;
export const SCREEN_PAIRS = 12;
/** Each finalist costs a whole decision, and makes the holdout's later tests stricter. */
const MOST_FINALISTS = 2;
/** Of what is worth having, the share that a candidate must seem to bring: alone, or as one cut of several. */
const PROMISE = { alone: 0.75, joined: 0.25 };
/** A candidate is dropped once it has lost this many more pairs than it won. Fewer is often luck. */
const COLLAPSE = 5;

/** What it seems to bring, as a share of what is worth having. */
function promiseOf({ screen }: Candidate, { goal, gap, saving }: ScreenTerms): number {
  if (!screen) return 0;
  return goal === "better" ? screen.difference / gap : (1 - (screen.bill_ratio ?? 1)) / saving;
}

/** The candidate with its figures, and with the reason if these pairs rule it out. */
function screened(
  candidate: Candidate,
  pairs: readonly ScreenPair[],
  terms: ScreenTerms,
): Candidate {
  const netWins = (mark: (run: Run) => number): number =>
    sum(
      pairs.map(({ candidate, baseline }) =>
        Math.sign((candidate ? mark(candidate) : -Infinity) - mark(baseline))
      ),
    );
  const basis = costBasis(
    pairs.flatMap(({ candidate, baseline }) => [baseline, candidate ?? []].flat()),
  );
  const costs = new Costs();
  for (const { candidate, baseline } of pairs) {
    const [ours, theirs] = [candidate?.[basis] ?? null, baseline[basis]];
    if (ours !== null && theirs !== null) costs.add(ours, theirs);
  }
  const passes = netWins(({ passed }) => Number(passed));
  const difference = passes / (pairs.length || 1);
  const broken = terms.keep.find((rule) => netWins((run) => ruleMark(run, rule)) <= -COLLAPSE);
  const dropped = passes <= -COLLAPSE
    ? "its passes collapsed"
    : broken && `it breaks the rule "${broken}"`;
  return {
    ...candidate,
    dropped,
    screen: { pairs: pairs.length, bill_ratio: costs.billRatio, difference },
  };
}

/** `play` makes the first pairs of these candidates, and gives those of each. */
export async function screen(
  candidates: readonly Candidate[],
  terms: ScreenTerms & { openTasks: number },
  play: (candidates: readonly Candidate[], pairs: number) => Promise<ScreenPair[][]>,
): Promise<Candidate[]> {
  const all = [...candidates];
  let left = all.filter(({ dropped }) => !dropped);
  for (const pairs of screenSizes(terms.openTasks)) {
    if (left.length === 0) break;
    const played = await play(left, pairs);
    left = left.map((candidate, index) => screened(candidate, played[index], terms));
    for (const one of left) all[all.findIndex(({ name }) => name === one.name)] = one;
    // Passes are too coarse to give a candidate up halfway.
    left = left.filter((one) =>
      !one.dropped && (terms.goal === "better" || promiseOf(one, terms) > ROUNDING)
    );
  }
  return all;
}

/** The pairs at each look. With few open tasks, they are repeated. */
export function screenSizes(openTasks: number): number[] {
  return distinct([HALFWAY_PAIRS, Math.min(SCREEN_PAIRS, Math.max(HALFWAY_PAIRS, openTasks))]);
}

/** The cuts that seem to save something, or that never fired, as one more candidate. */
function joinedCuts(
  config: string,
  candidates: readonly Candidate[],
  terms: ScreenTerms,
): Candidate[] {
  const cuts = candidates.filter((one) =>
    one.kind === "never fired" || (one.kind === "dear" && promiseOf(one, terms) >= PROMISE.joined)
  );
  if (cuts.length < 2) return [];
  const bill_ratio = cuts.reduce(
    (ratio, { screen }) => ratio * Math.min(1, screen?.bill_ratio ?? 1),
    1,
  );
  return [{ ...joinCuts(config, cuts), screen: { pairs: 0, bill_ratio, difference: 0 } }];
}

/** Those to put to the holdout, one after another, the most promising first. */
export function finalistsOf(
  config: string,
  candidates: readonly Candidate[],
  terms: ScreenTerms,
): Candidate[] {
  const left = candidates.filter(({ dropped }) => !dropped);
  return [...joinedCuts(config, left, terms), ...left]
    .filter((one) => promiseOf(one, terms) >= PROMISE.alone - ROUNDING)
    .sort((a, b) => promiseOf(b, terms) - promiseOf(a, terms))
    .slice(0, MOST_FINALISTS);
}
