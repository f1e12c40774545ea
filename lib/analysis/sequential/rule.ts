import { evidenceAbove, evidenceBelow, type PairCounts } from "../../stats/betting.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";
import { quotient } from "../../stats/summary.ts";
import type { Goal } from "../../store/decisions.ts";
import { isHabit } from "../comparison/habits.ts";
import { billSaves, ROUNDING } from "../measures/bill.ts";

export type Verdict =
  | Goal
  | "no-gain"
  | "worse"
  | "no-saving"
  | "dearer"
  | "breaks-rule"
  | "inconclusive";

/** The dollars of some pairs. */
export class Costs {
  /** ln(candidate's dollars / baseline's), for each pair with two costs above zero. */
  readonly logRatios: number[] = [];
  readonly pairs: [candidateUsd: number, baselineUsd: number][] = [];
  #candidateUsd = 0;
  #baselineUsd = 0;

  constructor(earlier?: Costs) {
    for (const pair of earlier?.pairs ?? []) this.add(...pair);
  }

  add(candidateUsd: number, baselineUsd: number): void {
    this.pairs.push([candidateUsd, baselineUsd]);
    this.#candidateUsd += candidateUsd;
    this.#baselineUsd += baselineUsd;
    if (candidateUsd > 0 && baselineUsd > 0) {
      this.logRatios.push(Math.log(candidateUsd / baselineUsd));
    }
  }

  get billRatio(): number | null {
    return quotient(this.#candidateUsd, this.#baselineUsd);
  }
}

/** What the pairs that were read say of one candidate. */
export interface Evidence extends PairCounts {
  /** As far as they are known. These can tell against the candidate. */
  costs: Costs;
  /** With each inexact or missing cost read as no saving. Only these can tell for it. */
  worstCosts: Costs;
  /** By each rule that it must keep. A loss is a pair in which only the candidate broke it. */
  rules: Map<string, PairCounts>;
}

export interface Question {
  goal: Goal;
  /** For the goal `better`, the smallest gain worth having. Else the fall that is tolerated. */
  gap: number;
  /** The smallest saving worth having or, for the goal `no-worse`, the rise that is tolerated. */
  saving: number;
  candidates: readonly string[];
  earlier_tests?: number;
}

type Rivals = Pick<Question, "candidates" | "earlier_tests">;

/** For giving a candidate up, which is 95% sure for each. */
export const NO_GAIN_EVIDENCE = 20;

/** Each candidate is a chance of a fluke, and so was each that met these tasks before. */
export function chances({ candidates, earlier_tests = 0 }: Rivals): number {
  return candidates.length + earlier_tests;
}

/** The evidence that a claim on quality needs. */
export function claimEvidence(question: Rivals): number {
  return 40 * chances(question);
}

/** The pass rate is shown to be within the gap. */
export function holds(counts: PairCounts, question: Rivals & Pick<Question, "gap">): boolean {
  return evidenceAbove(counts, -question.gap) >= claimEvidence(question);
}

export function falls(counts: PairCounts, question: Rivals): boolean {
  return evidenceBelow(counts, 0) >= claimEvidence(question);
}

/** The ends of the typical ratio's interval, and the bill's ratio. NaN meets no condition. */
function ratiosOf(costs: Costs, question: Question): Record<"low" | "high" | "bill", number> {
  const { low = NaN, high = NaN } = runningRatioInterval(costs.logRatios, chances(question)) ?? {};
  return { low, high, bill: costs.billRatio ?? NaN };
}

export function showsSaving(costs: Costs, question: Question): boolean {
  return ratiosOf(costs, question).high < 1 && billSaves(costs.billRatio, question.saving);
}

function verdictOnBetter(evidence: Evidence, question: Question): Verdict {
  if (evidenceAbove(evidence, 0) >= claimEvidence(question)) return "better";
  return evidenceBelow(evidence, question.gap) >= NO_GAIN_EVIDENCE ? "no-gain" : "inconclusive";
}

function verdictOnCheaper(evidence: Evidence, question: Question): Verdict {
  const isWithinGap = holds(evidence, question);
  if (isWithinGap && showsSaving(evidence.worstCosts, question)) return "cheaper";
  if (falls(evidence, question)) return "worse";
  const { low, high, bill } = ratiosOf(evidence.costs, question);
  const savesTooLittle = Math.min(low, bill) > 1 - question.saving + ROUNDING;
  const savesOnlyOnTypicalRun = isWithinGap && high < 1 && bill >= 1 - ROUNDING;
  return savesTooLittle || savesOnlyOnTypicalRun ? "no-saving" : "inconclusive";
}

function verdictOnNoWorse(evidence: Evidence, question: Question): Verdict {
  if (falls(evidence, question)) return "worse";
  const tolerated = 1 + question.saving - ROUNDING;
  const { low, bill } = ratiosOf(evidence.costs, question);
  if (low > 1 && bill >= tolerated) return "dearer";
  const isBillTooHigh = [bill, evidence.worstCosts.billRatio ?? NaN].some((r) => r >= tolerated);
  return holds(evidence, question) && !isBillTooHigh ? "no-worse" : "inconclusive";
}

const RULES = {
  "better": verdictOnBetter,
  "cheaper": verdictOnCheaper,
  "no-worse": verdictOnNoWorse,
};

/**
 * Habits vary so much from run to run that to show one within the gap would take several times the
 * pairs. So for those it is enough that the count does not lean against the candidate.
 */
function isKept(rule: string, counts: PairCounts, question: Question): boolean {
  const { wins, ties, losses } = counts;
  const isLevel = losses - wins <= question.gap / 2 * (wins + ties + losses);
  return (isHabit(rule) && isLevel) || holds(counts, question);
}

/** The stopping rule: `inconclusive` means that the pairs go on. */
export function verdictOn(evidence: Evidence, question: Question): Verdict {
  const verdict = RULES[question.goal](evidence, question);
  const rules = [...evidence.rules];
  if (rules.some(([, counts]) => falls(counts, question))) return "breaks-rule";
  const isPremature = verdict === question.goal &&
    !rules.every(([rule, counts]) => isKept(rule, counts, question));
  return isPremature ? "inconclusive" : verdict;
}

/** The pairs within which most decisions about this gap end. */
export function amplePairs(gap: number): number {
  return Math.ceil(4 / gap ** 2 - 1e-9);
}

/** The ties that it takes to show a pass rate to be within this gap. */
export function fewestPairs(gap: number): number {
  let ties = 1;
  while (!holds({ wins: 0, ties, losses: 0 }, { gap, candidates: [""] })) ties++;
  return ties;
}
