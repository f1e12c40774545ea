// What `decide` runs: pairs are read one by one, until a stopping rule gives the verdict.

import { evidenceBelow } from "../../stats/betting.ts";
import { conditionDifferences } from "../../store/identity.ts";
import { count, distinct, groupBy } from "../../system/collections.ts";
import { listed, percent, plural, points } from "../../system/wording.ts";
import type { Survival } from "../comparison/comparison.ts";
import { keepsRule } from "../comparison/conventions.ts";
import { isHabit } from "../comparison/habits.ts";
import {
  costClause,
  type Framing,
  gainText,
  type Headline,
  headlineOf,
  missingClause,
  ratesText,
} from "../comparison/headline.ts";
import { type Sentences, sentencesOf } from "../comparison/sentences.ts";
import { retitled, type Titles } from "../comparison/titles.ts";
import type { CostBasis, Dataset } from "../dataset/dataset.ts";
import type { Design, Judged } from "../design.ts";
import { cost } from "../measures/cost.ts";
import type { Tone } from "../measures/measure.ts";
import { decisionDeviations } from "./audit.ts";
import { hasDropped } from "./reader.ts";
import { type Decision, replayDecisions, type Replayed } from "./replay.ts";
import { chances, type Verdict } from "./rule.ts";

export const DECISION_TONES: Record<Verdict, Tone> = {
  "better": "good",
  "cheaper": "good",
  "no-worse": "good",
  "dearer": "bad",
  "no-gain": "bad",
  "no-saving": "bad",
  "worse": "bad",
  "breaks-rule": "bad",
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
  if (dead_end === "no stored runs") {
    return "The stored runs are used up, and were too few to settle it";
  }
  return "The answer is not in yet. Run `decide` again to go on, with a higher --budget if it is spent";
}

function brokenRuleClaim({ config, baseline, rules }: Decision): string {
  const [{ rule, wins, losses }] = rules
    .toSorted((a, b) => evidenceBelow(b, 0) - evidenceBelow(a, 0));
  return `${config} breaks the rule "${rule}" more often than ${baseline}: ` +
    `${plural(losses, "time")} where ${baseline} did not, and ${wins} the other way round`;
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
    case "breaks-rule":
      return brokenRuleClaim(decision);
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

/** What else has changed since the stored runs were made, which a verdict may be owed to. */
function sinceNote({ decision, standing }: Replayed): string | false {
  if (decision.since === null) return false;
  const changes = distinct(
    standing.pairs.flatMap(({ baseline, candidate }) =>
      conditionDifferences(baseline.stored!.meta.conditions, candidate.stored!.meta.conditions)
    ),
  );
  return `The baseline is the stored runs of decision ${decision.since}. ` +
    (changes.length > 0
      ? `Since then, ${listed(changes)}.`
      : "Nothing that flowbench records has changed since: not the config, the CLI or the model's name.");
}

function notes(replayed: Replayed): string[] {
  const { verdict, rounds } = replayed.decision;
  const { earlier_tests: earlier = 0 } = replayed.terms;
  return [
    sinceNote(replayed),
    earlier > 0 &&
    `These held-out tasks had tested ${
      plural(earlier, "candidate")
    } before, so this verdict took more evidence.`,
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
  const confidence = 1 - 0.05 / chances(terms);
  return {
    ...measured,
    decision: `${claim(decision)} (${tallyText(decision)}).`,
    cost: cost.sentence(comparison.cost, { ...context, confidence }),
    asides: [...notes(replayed), ...measured.asides],
  };
}

function decisionGate({ decision: { verdict, rules }, standing }: Replayed): Survival {
  const isGood = DECISION_TONES[verdict] === "good";
  const unseen = rules.find(({ rule }) =>
    !isHabit(rule) && standing.pairs.every(({ candidate }) => keepsRule(candidate, rule) === null)
  );
  if (!isGood || !unseen) return { survives: isGood, reason: `the decision is ${verdict}` };
  return { survives: false, reason: `no run shows whether the rule "${unseen.rule}" was kept` };
}

function sinceAdvice({ config, verdict }: Decision): string {
  if (verdict === "inconclusive") return `It is not clear whether ${config} has changed.`;
  if (verdict === "better") return `${config} is better than it was.`;
  if (verdict === "no-gain") return `${config} is not much better than it was.`;
  return verdict === "no-worse"
    ? `${config} is as good as it was.`
    : `${config} is worse than it was.`;
}

function decisionHeadline(replayed: Replayed, framing: Framing): Headline {
  const { decision, comparison } = replayed;
  const { config, baseline, verdict, gap, dead_end } = decision;
  const tone = DECISION_TONES[verdict];
  const objection = tone === "good" ? framing.objection : null;
  const usual = headlineOf(replayed, { ...framing, objection });
  if (usual.pass_rates === null) return usual;
  if (objection !== null) {
    const reason = `${headlineOf(replayed, { ...framing, objection: null }).reason} ` +
      `Your rule turns it down: ${objection}.`;
    return { ...usual, tone: "bad", advice: `Keep ${baseline} for now.`, reason };
  }
  const isExplained = dead_end !== null || ["no-saving", "dearer", "breaks-rule"].includes(verdict);
  let reason = isExplained ? `${claim(decision)}. ${usual.reason}` : usual.reason;
  if (verdict === "no-gain") {
    reason = [
      `${config} does not pass the ${gainText(gap)} that were asked of it: ` +
      `it passed ${ratesText(replayed, framing)}.`,
      costClause(comparison, null),
      ...missingClause(comparison),
    ].join(" ");
  }
  let advice = usual.advice;
  if (decision.since !== null) advice = sinceAdvice(decision);
  else if (dead_end !== null) advice = `No decision on ${config}.`;
  else if (tone === "neutral") advice = `Too early to choose between ${config} and ${baseline}.`;
  else if (tone === "bad") advice = `Keep ${baseline}.`;
  else if (verdict === "no-worse") advice = `It is safe to use ${config}.`;
  return { ...usual, tone, advice, reason };
}

function describe(
  replayed: Replayed,
  titles: Titles,
  framing: Framing,
): ReturnType<Judged["describe"]> {
  const titled = retitled(replayed, titles);
  const { config, baseline } = titled.comparison;
  titled.decision = { ...replayed.decision, config, baseline };
  return { headline: decisionHeadline(titled, framing), sentences: decisionSentences(titled) };
}

/** One for each candidate of each `decide`, since a deviation voids only the runs that it is in. */
export function sequentialDesigns(dataset: Dataset, basis: CostBasis): Design[] {
  return replayDecisions(dataset, basis).map((replayed) => ({
    candidates: [{
      ...replayed,
      survival: decisionGate(replayed),
      describe: (titles, framing) => describe(replayed, titles, framing),
    }],
    deviations: decisionDeviations(replayed),
    hasUsersRule: replayed.decision.rules.length > 0,
  }));
}
