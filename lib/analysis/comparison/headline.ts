// The decision on one candidate, in words that need no statistics.

import { dollars } from "../../system/text.ts";
import { percent, plural } from "../../system/wording.ts";
import { meansText } from "../measures/cost.ts";
import type { Tone } from "../measures/measure.ts";
import type { Compared, Comparison } from "./comparison.ts";

export interface Headline {
  /** What to do, such as `Keep bare.` */
  advice: string;
  /** Why, in a sentence or two. */
  reason: string;
  /** For the candidate. */
  tone: Tone;
  /** Null if nothing was compared. */
  pass_rates: { candidate: number; baseline: number } | null;
  /** The extra dollars over the extra passes. Null unless both are above 0. */
  usd_per_extra_success: number | null;
}

type Advice = Pick<Headline, "advice" | "tone">;

/** A difference of rates below this is floating-point noise. */
const NOISE = 1e-9;
const FEW_RUNS = 20;

function extraDollars({ cost }: Comparison): number | null {
  if (cost.candidate_mean === null || cost.baseline_mean === null) return null;
  return cost.candidate_mean - cost.baseline_mean;
}

function adviceOn(comparison: Comparison, usdPerExtraSuccess: number | null): Advice {
  const { config, baseline, quality, cost } = comparison;
  const use: Advice = { advice: `Use ${config}.`, tone: "good" };
  const keep: Advice = { advice: `Keep ${baseline}.`, tone: "bad" };
  if (quality.verdict === "worse") return keep;
  if (quality.verdict === "better") {
    const mayCostMore = cost.is_lower_bound && usdPerExtraSuccess === null;
    if (extraDollars(comparison) === null || mayCostMore) {
      return { advice: `Use ${config}, if cost is no concern.`, tone: "good" };
    }
    if (usdPerExtraSuccess === null) return use;
    const price = dollars(usdPerExtraSuccess);
    return { advice: `Use ${config}, if one more success is worth ${price}.`, tone: "good" };
  }
  if (quality.verdict === "no-worse" && cost.verdict === "cheaper") return use;
  if (cost.verdict === "dearer") return { advice: `Keep ${baseline} for now.`, tone: "bad" };
  return { advice: `Too early to choose between ${config} and ${baseline}.`, tone: "neutral" };
}

/** "100%" of a few runs would claim too much, so those are given as counts. */
function ratesText({ quality }: Comparison, rates: NonNullable<Headline["pass_rates"]>): string {
  const { candidate, baseline } = quality;
  const countsSayTheSame = (["candidate", "baseline"] as const).every((side) =>
    Math.abs(quality[side].passes / quality[side].n - rates[side]) < NOISE
  );
  if (candidate.n < FEW_RUNS && countsSayTheSame) {
    return `${candidate.passes} of ${
      plural(candidate.n, "run")
    } against ${baseline.passes} of ${baseline.n}`;
  }
  return `${percent(rates.candidate)} of runs against ${percent(rates.baseline)}`;
}

function qualityClause({ config, baseline, quality }: Comparison, rates: string): string {
  switch (quality.verdict) {
    case "better":
      return `${config} passes more often than ${baseline}: ${rates}.`;
    case "worse":
      return `${config} passes less often than ${baseline}: ${rates}.`;
    case "no-worse":
      return `${config} does as well as ${baseline}, within your margin: it passed ${rates}.`;
    case "inconclusive":
      return `${config} passed ${rates} for ${baseline}, which does not settle which is better.`;
  }
}

export function costClause(
  { cost, quality }: Comparison,
  usdPerExtraSuccess: number | null,
): string {
  if (cost.candidate_mean === null) return "Its cost is unknown.";
  const amount = { dearer: "more, ", cheaper: "less, ", inconclusive: "" }[cost.verdict];
  const clause = `A run costs ${amount}${meansText(cost)}`;
  if (usdPerExtraSuccess === null) return `${clause}.`;
  const doubt = quality.verdict === "better" ? "" : ", if the gain is real";
  return `${clause}: ${dollars(usdPerExtraSuccess)} for each extra success${doubt}.`;
}

/** A reader of the headline alone must know that its rates are not of every run. */
export function missingClause({ config, baseline, missing }: Comparison): string[] {
  const sides = [[missing.candidate, config], [missing.baseline, baseline]] as const;
  const counts = sides.filter(([runs]) => runs > 0)
    .map(([runs, arm]) => `${plural(runs, "run")} of ${arm}`);
  if (counts.length === 0) return [];
  return [`There is no score for ${counts.join(" and ")}, which counts against ${config}.`];
}

/** Says which verdicts the interval for a new task does not bear out. */
function newTaskDoubt({ quality, cost, new_task }: Comparison, margin: number | null): string[] {
  if (new_task === null) return [];
  const passes = new_task.quality;
  const { low, high } = new_task.cost;
  const doubts = {
    "the gain in passes": quality.verdict === "better" && passes.low <= 0,
    "the fall in passes": quality.verdict === "worse" && passes.high >= 0,
    "the match in passes": quality.verdict === "no-worse" && passes.low <= -(margin ?? 0),
    "the saving": cost.verdict === "cheaper" && high !== null && high >= 1,
    "the extra cost": cost.verdict === "dearer" && low !== null && low <= 1,
  };
  const doubted = Object.entries(doubts).filter(([, applies]) => applies).map(([what]) => what);
  if (doubted.length === 0) return [];
  return [`The tasks differ so much that ${doubted.join(" and ")} may not hold on a new task.`];
}

/** `objection` is why a rule that the user chose turns the candidate down, if one does. */
export function headlineOf(compared: Compared, objection: string | null): Headline {
  const { comparison, context, passRates: rates } = compared;
  if (rates === null) {
    return {
      advice: `No decision on ${comparison.config}.`,
      reason: `It has no scored runs to compare with those of ${comparison.baseline}.`,
      tone: "neutral",
      pass_rates: null,
      usd_per_extra_success: null,
    };
  }
  const gain = rates.candidate - rates.baseline;
  const extra = extraDollars(comparison) ?? 0;
  const usdPerExtraSuccess = gain > NOISE && extra > NOISE ? extra / gain : null;
  const sentences = [
    qualityClause(comparison, ratesText(comparison, rates)),
    costClause(comparison, usdPerExtraSuccess),
    ...missingClause(comparison),
    ...newTaskDoubt(comparison, context.margin),
  ];
  let advice = adviceOn(comparison, usdPerExtraSuccess);
  if (advice.tone === "good" && objection !== null) {
    advice = { advice: `Keep ${comparison.baseline} for now.`, tone: "bad" };
    sentences.push(`Your rule turns it down: ${objection}.`);
  }
  return {
    ...advice,
    reason: sentences.join(" "),
    pass_rates: rates,
    usd_per_extra_success: usdPerExtraSuccess,
  };
}
