import { evidenceAbove, evidenceBelow, type PairCounts } from "../../stats/betting.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";

export const GOALS = ["better", "cheaper"] as const;
export type Goal = typeof GOALS[number];

export type Verdict = "better" | "no-gain" | "cheaper" | "worse" | "no-saving" | "inconclusive";

/** What the pairs that were read say of one candidate. */
export interface Evidence extends PairCounts {
  /** ln(candidate's dollars / baseline's), for each pair with two known costs above zero. */
  logCostRatios: number[];
}

export interface Question {
  goal: Goal;
  /** The smallest gain worth having or, for the goal `cheaper`, the fall that is tolerated. */
  gap: number;
  candidates: readonly string[];
}

/** For giving a candidate up, which is 95% sure for each. */
export const NO_GAIN_EVIDENCE = 20;
/** A cost ratio above this is no saving worth waiting for. */
export const SAVING_RATIO = 0.8;

/** The evidence that a claim on quality needs. More candidates are more chances of a fluke. */
export function claimEvidence({ candidates }: Question): number {
  return 40 * candidates.length;
}

/** The stopping rule: `inconclusive` means that the pairs go on. */
export function verdictOn(evidence: Evidence, question: Question): Verdict {
  const { goal, gap, candidates } = question;
  const needed = claimEvidence(question);
  if (goal === "better") {
    if (evidenceAbove(evidence, 0) >= needed) return "better";
    return evidenceBelow(evidence, gap) >= NO_GAIN_EVIDENCE ? "no-gain" : "inconclusive";
  }
  const cost = runningRatioInterval(evidence.logCostRatios, candidates.length);
  if (cost && cost.high < 1 && evidenceAbove(evidence, -gap) >= needed) return "cheaper";
  if (evidenceBelow(evidence, 0) >= needed) return "worse";
  return cost && cost.low > SAVING_RATIO ? "no-saving" : "inconclusive";
}

/** The pairs within which most decisions about this gap end. */
export function amplePairs(gap: number): number {
  return Math.ceil(4 / gap ** 2 - 1e-9);
}
