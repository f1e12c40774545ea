import { costBasis, type Entry, type Excluded, type Run } from "../dataset/dataset.ts";
import { isExcluded } from "../dataset/load_runs.ts";
import { type OrderTerms, PairOrder } from "./order.ts";
import { amplePairs, type Evidence, type Question, type Verdict, verdictOn } from "./rule.ts";

export type ReaderTerms = OrderTerms & Question & { baseline: string };

/** How a run ended. Undefined if it has not been made. */
export type Lookup = (entry: Entry) => Run | Excluded | undefined;

/** Where one candidate stands. */
export interface Standing extends Evidence {
  candidate: string;
  verdict: Verdict;
  /** The position of the first pair that has not been read. */
  next: number;
  /** The pairs that counted. */
  pairs: { candidate: Run; baseline: Run }[];
  /** The runs that voided their pairs. */
  voided: Excluded[];
  voidsInARow: number;
  /** Why more pairs would bring no verdict, if they would not. */
  deadEnd: "void pairs" | "no costs" | null;
}

/** So many void pairs in a row show a broken set-up, on which no more should be spent. */
export const MOST_VOIDS_IN_A_ROW = 8;

export function isOpen({ verdict, deadEnd }: Standing): boolean {
  return verdict === "inconclusive" && deadEnd === null;
}

/** A blocked or interrupted run has not ended, since it is made again in its place. */
export function hasEnded(run: Run | Excluded | undefined): run is Run | Excluded {
  if (run === undefined) return false;
  return !isExcluded(run) || run.status === "invalid" || run.status === "damaged";
}

/** Null unless both runs have a known cost above zero. */
export function pairCosts(candidate: Run, baseline: Run): [number, number] | null {
  const basis = costBasis([candidate, baseline]);
  const ours = candidate[basis];
  const theirs = baseline[basis];
  return ours && theirs ? [ours, theirs] : null;
}

function count(standing: Standing, candidate: Run, baseline: Run): void {
  if (candidate.passed === baseline.passed) standing.ties++;
  else if (candidate.passed) standing.wins++;
  else standing.losses++;
  const costs = pairCosts(candidate, baseline);
  if (costs) standing.logCostRatios.push(Math.log(costs[0] / costs[1]));
  standing.pairs.push({ candidate, baseline });
  standing.voidsInARow = 0;
}

/**
 * Reads a decision's pairs in schedule order, for `decide` and `analyze` alike. A pair that ends
 * early waits for those before it: failures often end sooner than passes, so the order of finishing
 * would bias the verdict.
 */
export class PairReader {
  readonly order: PairOrder;
  readonly standings: Standing[];

  constructor(private terms: ReaderTerms) {
    this.order = new PairOrder(terms);
    this.standings = terms.candidates.map((candidate) => ({
      candidate,
      verdict: "inconclusive",
      next: 0,
      wins: 0,
      ties: 0,
      losses: 0,
      logCostRatios: [],
      pairs: [],
      voided: [],
      voidsInARow: 0,
      deadEnd: null,
    }));
  }

  /** Reads on, for each candidate up to its verdict or the first pair that has not ended. */
  read(lookup: Lookup): void {
    for (const standing of this.standings) {
      while (isOpen(standing)) {
        const candidate = lookup(this.order.entry(standing.next, standing.candidate));
        const baseline = lookup(this.order.entry(standing.next, this.terms.baseline));
        if (!hasEnded(candidate) || !hasEnded(baseline)) break;
        this.#take(standing, candidate, baseline);
      }
    }
  }

  #take(standing: Standing, candidate: Run | Excluded, baseline: Run | Excluded): void {
    standing.next++;
    if (isExcluded(candidate) || isExcluded(baseline)) {
      standing.voided.push(...[candidate, baseline].filter(isExcluded));
      standing.voidsInARow++;
      if (standing.voidsInARow >= MOST_VOIDS_IN_A_ROW) standing.deadEnd = "void pairs";
      return;
    }
    count(standing, candidate, baseline);
    standing.verdict = verdictOn(standing, this.terms);
    // Runs with no cost use up no budget either, so nothing else would end them.
    const lacksCosts = this.terms.goal === "cheaper" && standing.logCostRatios.length === 0;
    const hasWaited = standing.pairs.length >= amplePairs(this.terms.gap) / 4;
    if (isOpen(standing) && lacksCosts && hasWaited) standing.deadEnd = "no costs";
  }
}
