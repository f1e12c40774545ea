// questions.jsonl: a line for each question that was put to the user's agent, with its cost.

import { sum } from "../stats/summary.ts";
import { readTextIfAny, writeAtomic } from "../system/files.ts";
import { parseLine } from "../system/lines.ts";
import { withFolderLock } from "../system/lock.ts";
import type { Tokens } from "../system/tokens.ts";
import { outPath } from "./out_folder.ts";

export interface BilledQuestion {
  id: string;
  at: string;
  purpose: string;
  subject: string;
  agent: string;
  model: string;
  /** Null until it is answered, and for good if flowbench is killed before that. */
  usd: number | null;
  usd_is_lower_bound: boolean;
  tokens: Tokens | null;
  rehearsal: boolean;
}

function billPath(out: string): string {
  return outPath(out, "questions");
}

function linesOf(out: string): string[] {
  return (readTextIfAny(billPath(out)) ?? "").split("\n").filter(Boolean);
}

/** Adds the question's line, or brings it up to date. */
export function billQuestion(out: string, question: BilledQuestion): Promise<void> {
  return withFolderLock("questions", out, () => {
    const lines = linesOf(out);
    const place = lines.findLastIndex((line) => line.includes(question.id));
    lines[place < 0 ? lines.length : place] = JSON.stringify(question);
    writeAtomic(billPath(out), lines.join("\n") + "\n");
  });
}

/** The purpose of the drafts that `decide` has made. They count against that campaign's budget. */
export function draftingPurpose(tag: string | null): string {
  return tag === null ? "draft for decide" : `draft for decide --tag ${tag}`;
}

/** What all the questions with this purpose have cost, over all commands. */
export function questionsSpend(
  out: string,
  purpose: string,
): { usd: number; usd_is_lower_bound: boolean } {
  const questions = linesOf(out).map((line): Partial<BilledQuestion> => Object(parseLine(line)))
    .filter((question) => question.purpose === purpose);
  return {
    usd: sum(questions.map(({ usd }) => usd ?? 0)),
    usd_is_lower_bound: questions.some((one) => one.usd === null || one.usd_is_lower_bound),
  };
}
