// The decision on one candidate, in words that need no statistics.

import { groupBy } from "../../system/collections.ts";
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

export interface Framing {
  /** Why a rule that the user chose turns the candidate down, if one does. */
  objection: string | null;
  /** False where the baseline has another rate in another comparison, which would confuse. */
  showsBaselineRate: boolean;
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

/** Candidates stop at different pairs, so their baseline may have a rate for each of them. */
export function hasOneRateAnArm(
  comparisons: readonly { config: string; baseline: string; rates: Headline["pass_rates"] }[],
): boolean {
  const shown = comparisons.flatMap(({ config, baseline, rates }) =>
    rates ? [[config, percent(rates.candidate)], [baseline, percent(rates.baseline)]] : []
  );
  return [...groupBy(shown, ([arm]) => arm).values()]
    .every((ofArm) => ofArm.every(([, rate]) => rate === ofArm[0][1]));
}

/** Such as `18 in 100 more`. */
export function gainText(gain: number): string {
  const size = Math.round(Math.abs(gain) * 100);
  return size === 0 ? "as many" : `${size} in 100 ${gain > 0 ? "more" : "fewer"}`;
}

/** "100%" of a few runs would claim too much, so those are given as counts. */
export function ratesText(
  { comparison, passRates }: Compared,
  { showsBaselineRate }: Framing,
): string {
  const [{ quality }, rates] = [comparison, passRates!];
  if (!showsBaselineRate) {
    return `${percent(rates.candidate)} of runs, or ${gainText(rates.candidate - rates.baseline)}`;
  }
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

function qualityClause(compared: Compared, framing: Framing): string {
  const { config, baseline, quality } = compared.comparison;
  const rates = ratesText(compared, framing);
  switch (quality.verdict) {
    case "better":
      return `${config} passes more often than ${baseline}: ${rates}.`;
    case "worse":
      return `${config} passes less often than ${baseline}: ${rates}.`;
    case "no-worse":
      return `${config} passes about as often as ${baseline}: ${rates}. ` +
        `At worst it passes ${gainText(-compared.context.margin!)}.`;
    case "inconclusive":
      return `${config} passed ${rates} ${framing.showsBaselineRate ? "for" : "next to"} ` +
        `${baseline}, which does not settle which is better.`;
  }
}

/** What the candidate adds to the bill of 100 tasks, such as `$120 more`. Null if that is unknown. */
export function hundredTasksText(comparison: Comparison): string | null {
  const extra = extraDollars(comparison);
  if (extra === null) return null;
  const bound = extra < 0 ? "at most " : "at least ";
  const amount = (comparison.cost.is_lower_bound ? bound : "") + dollars(Math.abs(extra) * 100);
  return `${amount} ${extra < 0 ? "less" : "more"}`;
}

export function costClause(comparison: Comparison, usdPerExtraSuccess: number | null): string {
  const { cost, quality } = comparison;
  if (cost.candidate_mean === null) return "Its cost is unknown.";
  const amount = { dearer: "more, ", cheaper: "less, ", inconclusive: "" }[cost.verdict];
  const clause = `A run costs ${amount}${meansText(cost)}`;
  const hundred = `For 100 tasks that comes to ${hundredTasksText(comparison)}.`;
  if (usdPerExtraSuccess === null) return `${clause}. ${hundred}`;
  const doubt = quality.verdict === "better" ? "" : ", if the gain is real";
  return `${clause}: ${dollars(usdPerExtraSuccess)} for each extra success${doubt}. ${hundred}`;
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

export function headlineOf(compared: Compared, framing: Framing): Headline {
  const { objection } = framing;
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
    qualityClause(compared, framing),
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
