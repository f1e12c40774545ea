// What `decide` runs: pairs are read one by one, until a stopping rule gives the verdict.

import { count, groupBy } from "../../system/collections.ts";
import { listed, percent, plural, points } from "../../system/wording.ts";
import type { Survival } from "../comparison/comparison.ts";
import { costClause, type Headline, headlineOf, missingClause } from "../comparison/headline.ts";
import { type Sentences, sentencesOf } from "../comparison/sentences.ts";
import type { CostBasis, Dataset } from "../dataset/dataset.ts";
import type { Design } from "../design.ts";
import { cost } from "../measures/cost.ts";
import type { Tone } from "../measures/measure.ts";
import { decisionDeviations } from "./audit.ts";
import { hasDropped } from "./reader.ts";
import { type Decision, replayDecisions, type Replayed } from "./replay.ts";
import type { Verdict } from "./rule.ts";

export const DECISION_TONES: Record<Verdict, Tone> = {
  "better": "good",
  "cheaper": "good",
  "no-worse": "good",
  "dearer": "bad",
  "no-gain": "bad",
  "no-saving": "bad",
  "worse": "bad",
  "inconclusive": "neutral",
};

/** After this many rounds, a verdict holds much less often for a new task than for these. */
const SAFE_ROUNDS = 3;
const MOST_CAUSES = 3;

function whyOpen({ dead_end }: Decision): string {
  if (dead_end === "void pairs") {
    return "It stopped, since too many runs have no score. If the cause is in the config, " +
      "mend it and run `decide` again. Otherwise mend it, `retag` those runs, and run `decide` again";
  }
  if (dead_end === "no costs") return "Too few pairs have exact costs for a saving to be shown";
  return "The answer is not in yet. Run `decide` again to go on, with a higher --budget if it is spent";
}

function claim(decision: Decision): string {
  const { config, baseline, gap, saving, gain_below } = decision;
  switch (decision.verdict) {
    case "better":
      return `${config} passes more often than ${baseline}`;
    case "no-gain":
      return `Any gain of ${config} over ${baseline} is smaller than the ${points(gap)} points ` +
        `worth having: the difference is below ${points(gain_below!)} points, 95% sure`;
    case "cheaper":
      return `${config} costs less than ${baseline}, ` +
        `and its pass rate is within the tolerated ${points(-gap)} points`;
    case "no-worse":
      return `The pass rate of ${config} is within the tolerated ${points(-gap)} points ` +
        `of that of ${baseline}`;
    case "dearer":
      return `${config} raises the bill of ${baseline} by ${percent(saving)} or more`;
    case "worse":
      return `${config} passes less often than ${baseline}`;
    case "no-saving":
      return `Any saving of ${config} over ${baseline} is under ${percent(saving)}`;
    case "inconclusive":
      return whyOpen(decision);
  }
}

function tallyText({ pairs, wins, ties, losses }: Decision): string {
  return `${plural(pairs, "pair")}: ${wins} won, ${ties} tied, ${losses} lost`;
}

function missingNotes({ decision, standing, terms }: Replayed): (string | false)[] {
  const { config, baseline, missing_pairs, void_pairs } = decision;
  const dropped = terms.tasks.filter((task) => hasDropped(standing, task));
  const causes = [...groupBy(standing.missing, ({ cause }) => String(cause).split("\n")[0])];
  return [
    missing_pairs > 0 &&
    `In ${plural(missing_pairs, "pair")} one run has no score. ` +
      `There ${config} counts as failed or ${baseline} as passed, and nothing counts as saved.`,
    void_pairs > 0 && `${plural(void_pairs, "pair")} did not count, as neither run has a score.`,
    dropped.length > 0 && `Dropped, since no run gets a score there: ${listed(dropped)}.`,
    ...causes.slice(0, MOST_CAUSES).map(([cause, runs]) =>
      `No score for ${listed(runs.map(({ id }) => id))}: ${cause}`
    ),
  ];
}

function costNotes({ decision, standing, comparison, isCostJudged }: Replayed): (string | false)[] {
  const stored = count(standing.pairs, ({ isOwn }) => !isOwn);
  const use = isCostJudged
    ? "so they count only for quality"
    : "so the cost is shown without a verdict";
  return [
    stored > 0 &&
    `In ${plural(stored, "pair")} the run of ${decision.baseline} was made at another time. ` +
      `Prices drift, ${use}.`,
    comparison.cost.is_lower_bound &&
    `Where the cost of ${decision.config} is only a lower bound, nothing counts as saved.`,
  ];
}

function notes(replayed: Replayed): string[] {
  const { verdict, rounds } = replayed.decision;
  return [
    ...missingNotes(replayed),
    ...costNotes(replayed),
    verdict !== "inconclusive" &&
    "It stopped as soon as the answer was in, and an estimate at such a stop tends to exaggerate.",
    rounds > SAFE_ROUNDS &&
    `Tasks were repeated over ${rounds} rounds. For a verdict that holds on new tasks, ` +
      "more tasks beat more reps.",
  ].filter((note) => note !== false);
}

function decisionSentences(replayed: Replayed): Sentences {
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

function decisionGate({ verdict }: Decision): Survival {
  return { survives: DECISION_TONES[verdict] === "good", reason: `the decision is ${verdict}` };
}

/** `objection` is why a candidate that won is turned down, if it is. */
function decisionHeadline(replayed: Replayed, objection: string | null): Headline {
  const { config, baseline, verdict, gap } = replayed.decision;
  const tone = DECISION_TONES[verdict];
  const usual = headlineOf(replayed, tone === "good" ? objection : null);
  if (verdict === "no-worse" && objection === null) {
    return { ...usual, tone, advice: `It is safe to use ${config}.` };
  }
  if (tone === "good" || usual.pass_rates === null) return usual;
  if (replayed.decision.dead_end !== null) {
    const reason = `${claim(replayed.decision)}. ${usual.reason}`;
    return { ...usual, tone, advice: `No decision on ${config}.`, reason };
  }
  if (tone === "neutral") {
    return { ...usual, tone, advice: `Too early to choose between ${config} and ${baseline}.` };
  }
  const advice = `Keep ${baseline}.`;
  if (verdict === "worse") return { ...usual, tone, advice };
  if (verdict === "no-saving" || verdict === "dearer") {
    return { ...usual, tone, advice, reason: `${claim(replayed.decision)}. ${usual.reason}` };
  }
  const rates = usual.pass_rates;
  const reason = `${config} does not gain the ${points(gap)} points that were asked of it: ` +
    `it passed ${percent(rates.candidate)} of runs against ${percent(rates.baseline)}. ` +
    [costClause(replayed.comparison, null), ...missingClause(replayed.comparison)].join(" ");
  return { ...usual, tone, advice, reason };
}

/** One for each candidate of each `decide`, since a deviation voids only the runs that it is in. */
export function sequentialDesigns(dataset: Dataset, basis: CostBasis): Design[] {
  return replayDecisions(dataset, basis).map((replayed) => ({
    candidates: [{
      ...replayed,
      survival: decisionGate(replayed.decision),
      sentences: decisionSentences(replayed),
      headline: (objection) => decisionHeadline(replayed, objection),
    }],
    deviations: decisionDeviations(replayed),
    hasUsersRule: false,
  }));
}
