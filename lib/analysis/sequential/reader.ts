import type { PairCounts } from "../../stats/betting.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import type { Terms } from "../../store/decisions.ts";
import { isHabit, ruleMark } from "../comparison/habits.ts";
import type { CostBasis, Entry, Excluded, Run } from "../dataset/dataset.ts";
import { isExcluded } from "../dataset/load_runs.ts";
import { billSaves, worstCost } from "../measures/bill.ts";
import { type OrderTerms, PairOrder } from "./order.ts";
import {
  amplePairs,
  Costs,
  type Evidence,
  type Question,
  showsSaving,
  type Verdict,
  verdictOn,
} from "./rule.ts";

export type ReaderTerms =
  & OrderTerms
  & Question
  & Pick<Terms, "baseline" | "registered_at" | "keep">;

/** How a run ended. Undefined if it has not been made. */
export type Lookup = (entry: Entry) => Run | Excluded | undefined;

export interface ScoredPair {
  candidate: Run;
  baseline: Run;
  /** This decision made both runs. Prices drift, so only such a pair's costs are judged. */
  isOwn: boolean;
}

/** Where one candidate stands. */
export interface Standing extends Evidence {
  candidate: string;
  verdict: Verdict;
  /** The position of the first pair that has not been read. */
  next: number;
  /** Over the wins, ties and losses, with each missing run read against the candidate. */
  passes: { candidate: Tally; baseline: Tally };
  /** The pairs with two scores. */
  pairs: ScoredPair[];
  /** The runs that were given up. */
  missing: Excluded[];
  /** Pairs with no score on either side, which count for nothing. */
  voidPairs: number;
  /** By task, how many of its latest pairs were void. */
  voidsInARow: Map<string, number>;
  /** Why more pairs would bring no verdict, if they would not. */
  deadEnd: "void pairs" | "no costs" | "no stored runs" | null;
}

/** So many pairs that lack a score, and so large a share, show a set-up that is broken. */
const TOO_MANY_MISSING = { pairs: 8, share: 0.2 };
/** After so many void pairs in a row, a task is not paid for again. */
const MOST_VOIDS_OF_A_TASK = 2;

export function isOpen({ verdict, deadEnd }: Standing): boolean {
  return verdict === "inconclusive" && deadEnd === null;
}

/** Any other run without a score is made again in its place. */
export function hasEnded(run: Run | Excluded | undefined): run is Run | Excluded {
  if (run === undefined) return false;
  return !isExcluded(run) || run.given_up === true || run.status === "damaged";
}

export function hasDropped({ voidsInARow }: Standing, task: string): boolean {
  return (voidsInARow.get(task) ?? 0) >= MOST_VOIDS_OF_A_TASK;
}

/** The wins, ties and losses. */
export function countedPairs({ passes }: Standing): number {
  return passes.candidate.n;
}

function countPair(counts: PairCounts, marks: { candidate: number; baseline: number }): void {
  if (marks.candidate === marks.baseline) counts.ties++;
  else if (marks.candidate > marks.baseline) counts.wins++;
  else counts.losses++;
}

/** A missing side is read in the way that is worst for the candidate. */
function countQuality(standing: Standing, candidate: Run | null, baseline: Run | null): void {
  const passed = { candidate: candidate?.passed ?? false, baseline: baseline?.passed ?? true };
  countPair(standing, { candidate: Number(passed.candidate), baseline: Number(passed.baseline) });
  for (const [rule, counts] of standing.rules) {
    const [worst, best] = isHabit(rule) ? [-Infinity, Infinity] : [0, 1];
    countPair(counts, {
      candidate: candidate ? ruleMark(candidate, rule) : worst,
      baseline: baseline ? ruleMark(baseline, rule) : best,
    });
  }
  for (const side of ["candidate", "baseline"] as const) {
    standing.passes[side].n++;
    standing.passes[side].passes += Number(passed[side]);
  }
}

/**
 * Reads a decision's pairs in schedule order, for `decide` and `analyze` alike. A pair that ends
 * early waits for those before it: failures often end sooner than passes, so the order of finishing
 * would bias the verdict.
 */
export class PairReader {
  readonly order: PairOrder;
  readonly standings: Standing[];

  constructor(private terms: ReaderTerms, readonly basis: CostBasis = "usd") {
    this.order = new PairOrder(terms);
    this.standings = terms.candidates.map((candidate) => ({
      candidate,
      verdict: "inconclusive",
      next: 0,
      wins: 0,
      ties: 0,
      losses: 0,
      rules: new Map(terms.keep?.map((rule) => [rule, { wins: 0, ties: 0, losses: 0 }])),
      costs: new Costs(),
      worstCosts: new Costs(),
      passes: { candidate: { passes: 0, n: 0 }, baseline: { passes: 0, n: 0 } },
      pairs: [],
      missing: [],
      voidPairs: 0,
      voidsInARow: new Map(),
      deadEnd: null,
    }));
  }

  /** Reads on, for each candidate up to its verdict or the first pair that has not ended. */
  read(lookup: Lookup): void {
    for (const standing of this.standings) {
      while (isOpen(standing)) {
        const entry = this.order.entry(standing.next, standing.candidate);
        if (!hasDropped(standing, entry.task)) {
          const candidate = lookup(entry);
          const baseline = lookup(this.order.entry(standing.next, this.terms.baseline));
          if (!hasEnded(candidate) || !hasEnded(baseline)) break;
          this.#take(standing, entry.task, [candidate, baseline]);
          if (isOpen(standing)) standing.deadEnd = this.#deadEnd(standing);
        }
        standing.next++;
        if (isOpen(standing) && standing.next === this.order.length) {
          standing.deadEnd = "no stored runs";
        }
      }
    }
  }

  #take(standing: Standing, task: string, sides: readonly (Run | Excluded)[]): void {
    const [candidate, baseline] = sides.map((run) => isExcluded(run) ? null : run);
    standing.missing.push(...sides.filter(isExcluded));
    if (!candidate && !baseline) {
      standing.voidPairs++;
      standing.voidsInARow.set(task, (standing.voidsInARow.get(task) ?? 0) + 1);
      return;
    }
    standing.voidsInARow.delete(task);
    countQuality(standing, candidate, baseline);
    const isOwn = !candidate || !baseline || this.#madeBoth(candidate, baseline);
    if (candidate && baseline) standing.pairs.push({ candidate, baseline, isOwn });
    if (isOwn && !this.terms.since) this.#countCost(standing, candidate, baseline);
    standing.verdict = verdictOn(standing, this.terms);
  }

  /** Runs that name no decision count as its own if they began after it did. */
  #madeBoth(candidate: Run, baseline: Run): boolean {
    const [ours, theirs] = [candidate.stored?.meta, baseline.stored?.meta];
    if (ours?.decision || theirs?.decision) return ours?.decision === theirs?.decision;
    return !theirs || Date.parse(theirs.started_at) >= Date.parse(this.terms.registered_at);
  }

  #countCost({ costs, worstCosts }: Standing, candidate: Run | null, baseline: Run | null): void {
    const ours = candidate?.[this.basis] ?? null;
    const theirs = baseline?.[this.basis] ?? null;
    if (ours !== null && theirs !== null) costs.add(ours, theirs);
    const baselineUsd = theirs ?? ours ?? 0;
    const isLowerBound = candidate?.usd_is_lower_bound;
    worstCosts.add(worstCost({ usd: ours, isLowerBound }, baselineUsd), baselineUsd);
  }

  #deadEnd(standing: Standing): Standing["deadEnd"] {
    const read = countedPairs(standing) + standing.voidPairs;
    const lacking = read - standing.pairs.length;
    const isBroken = lacking >= TOO_MANY_MISSING.pairs && lacking > TOO_MANY_MISSING.share * read;
    if (isBroken || this.terms.tasks.every((task) => hasDropped(standing, task))) {
      return "void pairs";
    }
    return this.terms.goal === "cheaper" && this.#lacksCosts(standing) ? "no costs" : null;
  }

  /** Too few costs are exact for a saving ever to be shown. */
  #lacksCosts({ pairs, costs, worstCosts }: Standing): boolean {
    const ownPairs = pairs.filter(({ isOwn }) => isOwn).length;
    if (ownPairs < amplePairs(this.terms.gap) / 4) return false;
    if (costs.logRatios.length === 0) return true;
    return showsSaving(costs, this.terms) && !billSaves(worstCosts.billRatio, this.terms.saving);
  }
}
