// A replayed decision in words, and at the gate.

import { distinct } from "../collections.ts";
import type { Survival } from "../comparison/gate.ts";
import { costClause, type Headline, headlineOf } from "../comparison/headline.ts";
import { type Sentences, sentencesOf } from "../comparison/sentences.ts";
import { cost } from "../measures/cost.ts";
import type { Tone } from "../measures/measure.ts";
import { listed, percent, plural, points } from "../wording.ts";
import { MOST_VOIDS_IN_A_ROW } from "./reader.ts";
import type { Decision, Replayed } from "./replay.ts";
import { SAVING_RATIO, type Verdict } from "./rule.ts";

export const DECISION_TONES: Record<Verdict, Tone> = {
  "better": "good",
  "cheaper": "good",
  "no-gain": "bad",
  "no-saving": "bad",
  "worse": "bad",
  "inconclusive": "neutral",
};

/** After this many rounds, a verdict holds much less often for a new task than for these. */
const SAFE_ROUNDS = 3;

function whyOpen({ dead_end }: Decision): string {
  if (dead_end === "void pairs") {
    return `It stopped after ${MOST_VOIDS_IN_A_ROW} void pairs in a row. ` +
      "Mend the cause, `retag` the invalid runs, and run `decide` again";
  }
  if (dead_end === "no costs") return "No pair has two known costs, so no saving can be shown";
  return "The answer is not in yet. Run `decide` again to go on, with a higher --budget if it is spent";
}

function claim(decision: Decision): string {
  const { config, baseline, gap, gain_below } = decision;
  switch (decision.verdict) {
    case "better":
      return `${config} passes more often than ${baseline}`;
    case "no-gain":
      return `Any gain of ${config} over ${baseline} is smaller than the ${points(gap)} points ` +
        `worth having: the difference is below ${points(gain_below!)} points, 95% sure`;
    case "cheaper":
      return `${config} costs less than ${baseline}, ` +
        `and its pass rate is within the tolerated ${points(-gap)} points`;
    case "worse":
      return `${config} passes less often than ${baseline}`;
    case "no-saving":
      return `Any saving of ${config} over ${baseline} is under ${percent(1 - SAVING_RATIO)}`;
    case "inconclusive":
      return whyOpen(decision);
  }
}

function tallyText({ pairs, wins, ties, losses }: Decision): string {
  return `${plural(pairs, "pair")}: ${wins} won, ${ties} tied, ${losses} lost`;
}

function notes({ decision, standing }: Replayed): string[] {
  const { verdict, void_pairs, rounds } = decision;
  const invalid = listed(distinct(standing.voided.map(({ id }) => id)));
  return [
    void_pairs > 0 &&
    `${plural(void_pairs, "pair")} did not count, for lack of a score: ${invalid}.`,
    verdict !== "inconclusive" &&
    "It stopped as soon as the answer was in, and an estimate at such a stop tends to exaggerate.",
    rounds > SAFE_ROUNDS &&
    `Tasks were repeated over ${rounds} rounds. For a verdict that holds on new tasks, ` +
      "more tasks beat more reps.",
  ].filter((note) => note !== false);
}

export function decisionSentences(replayed: Replayed): Sentences {
  const { decision, comparison, context, terms } = replayed;
  const measured = sentencesOf(replayed, null);
  // The interval on cost decides, so it is widened for the number of candidates.
  const confidence = 1 - 0.05 / terms.candidates.length;
  return {
    ...measured,
    decision: `${claim(decision)} (${tallyText(decision)}).`,
    cost: cost.sentence(comparison.cost, { ...context, confidence }),
    asides: [...notes(replayed), ...measured.asides],
  };
}

export function decisionGate({ verdict }: Decision): Survival {
  return { survives: DECISION_TONES[verdict] === "good", reason: `the decision is ${verdict}` };
}

/** `objection` is why a candidate that won is turned down, if it is. */
export function decisionHeadline(replayed: Replayed, objection: string | null): Headline {
  const { config, baseline, verdict, gap } = replayed.decision;
  const tone = DECISION_TONES[verdict];
  const usual = headlineOf(replayed, tone === "good" ? objection : null);
  if (tone === "good" || usual.pass_rates === null) return usual;
  if (tone === "neutral") {
    return { ...usual, tone, advice: `Too early to choose between ${config} and ${baseline}.` };
  }
  const advice = `Keep ${baseline}.`;
  if (verdict === "worse") return { ...usual, tone, advice };
  if (verdict === "no-saving") {
    return { ...usual, tone, advice, reason: `${claim(replayed.decision)}. ${usual.reason}` };
  }
  const rates = usual.pass_rates;
  const reason = `${config} does not gain the ${points(gap)} points that were asked of it: ` +
    `it passed ${percent(rates.candidate)} of runs against ${percent(rates.baseline)}. ` +
    costClause(replayed.comparison, null);
  return { ...usual, tone, advice, reason };
}
