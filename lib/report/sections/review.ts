import { count } from "../../system/collections.ts";
import type { Preference, ReviewSummary, TaskShare } from "../../analysis/summaries/review.ts";
import { percent, plural } from "../../system/wording.ts";
import { dollars } from "../../system/text.ts";
import { bar, type Block, type Inline, note, type Section, type Tone } from "../document.ts";
import type { ReportInput } from "./input.ts";

const NOTE = "The judge saw each pair of passing changes in both orders, with no config's name. " +
  "An answer that flipped is a tie. Its opinion changes no pass, verdict or gate.";

function standing({ judge, planted, ...review }: ReviewSummary): string {
  const model = review.rehearsal ? "a scripted model" : review.model;
  const right = `${count(planted, (pair) => pair.is_right)} of ${planted.length}`;
  const test = `picked the reference over a flawed copy in ${right} planted pairs`;
  if (judge === "accepted") return `This is the opinion of ${model}, which ${test}.`;
  if (judge === "refused") {
    return `No preference is shown: ${model} was refused as a judge, since it only ${test}.`;
  }
  return `No preference is shown: ${model} has not finished the planted pairs.`;
}

function remarks({ stopped, too_large, usd, usd_is_lower_bound }: ReviewSummary): string[] {
  const spend = `${usd_is_lower_bound ? "at least " : ""}${dollars(usd)}`;
  const sentences = [`The review is priced at ${spend}, apart from every config's cost.`];
  if (stopped !== null) sentences.push(`It is unfinished: ${stopped.replace(/\.$/, "")}.`);
  if (too_large > 0) sentences.push(`Too large to show: ${plural(too_large, "pair")}.`);
  return sentences;
}

function preferenceTable(preference: Preference, baseline: string): Block {
  const row = (name: string, tone: Tone, { tasks, share, low, high }: TaskShare): Inline[] => [
    name,
    `${tasks}/${preference.tasks}`,
    bar(share, tone, percent(share)),
    `${percent(low)}–${percent(high)}`,
  ];
  const rows = [
    row(preference.config, "good", preference.candidate),
    row(baseline, "bad", preference.baseline),
    row("neither", "neutral", preference.tie),
  ];
  return {
    kind: "table",
    head: ["preferred", "tasks", "share", "95% interval"],
    textColumns: 1,
    rows,
  };
}

/** Only the page holds them, since they quote code. */
function reasonBlocks({ pairs, baseline }: ReviewSummary): Block[] {
  if (pairs.length === 0) return [];
  const rows = pairs.map(({ task, config, preferred, reasons }) => [
    task,
    { candidate: config, baseline, tie: "neither" }[preferred],
    reasons.length > 0 ? `A is ${config}. ${reasons[0]}` : "The two changes are the same.",
    reasons.length > 0 ? `A is ${baseline}. ${reasons[1]}` : "",
  ]);
  const head = ["task", "preferred", "in one order", "in the other"];
  const blocks: Block[] = [{ kind: "table", head, textColumns: 4, rows }];
  return [{ kind: "folded", formats: ["html"], summary: "The judge's reasons", blocks }];
}

export function reviewBlocks(review: ReviewSummary): Block[] {
  return [
    { kind: "paragraph", sentences: [standing(review), ...remarks(review)] },
    ...review.preferences.map((preference) => preferenceTable(preference, review.baseline)),
    note(NOTE),
    ...reasonBlocks(review),
  ];
}

export function reviewSection({ results: { review } }: ReportInput): Section | null {
  if (review === null) return null;
  return {
    kind: "section",
    id: "review",
    title: "A model's opinion",
    blocks: reviewBlocks(review),
  };
}
