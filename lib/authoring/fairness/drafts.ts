// The prompt and the brief that need no model.

import { IN_REQUEST } from "../../bench/brief.ts";
import { nameInWords } from "../../languages/test_names.ts";
import { plainWords, shareFoundIn } from "../../system/words.ts";
import { type ShippedChange, stemOf } from "../change/shipped_change.ts";
import type { DraftRequirement } from "../trial/test_outcomes.ts";
import { type ChangedCode, codeOfChange, wordsOf } from "./changed_code.ts";
import { dataChanges, factAbout, settledNumbers } from "./facts.ts";
import { interfaceOf, interfaceSection, unseenNames, withoutInterface } from "./interface.ts";
import { linesHeldBy, namesHeldBy, paragraphsOf, solutionLines, tellingNames } from "./leaks.ts";
import { blocksOf } from "./test_code.ts";
import { type WrittenWords, writtenWords } from "./written_words.ts";

export interface Drafts {
  title: string;
  prompt: string;
  /** False if nothing that people wrote says what was wanted. */
  hasRequest: boolean;
  /** `prompt` is the one that the task gets. A requirement that no fact can convey is `untold`. */
  brief(
    requirements: readonly DraftRequirement[],
    prompt: string,
  ): { text: string; untold: DraftRequirement[] };
  code: ChangedCode;
}

export interface Fact {
  id: string;
  text: string;
  /** The prompt says it too, so the worker need not ask. */
  inRequest: boolean;
}

/** Characters of one issue, changelog or document, and of all the documents together. */
const MAX_TEXT = 3000;
const MAX_DOCUMENTATION = 12_000;

/** The types of Conventional Commits that declare no change for users. */
const NO_CHANGE_FOR_USERS = /^(tests?|refactor|style|docs|ci)(\(.*?\))?:/i;
/** A subject of more words is taken to say something. */
const FEW_WORDS = 3;
/** The prompt conveys a requirement if it has this share of the words in its title. */
const CONVEYING_SHARE = 0.6;

/** Cuts at the end of a line. */
export function shortened(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/\n.*$/, "")}\n…`;
}

/** The PO never sees the canary in the first line. */
export function briefText(facts: readonly Fact[], more: readonly string[] = []): string {
  const canary = `flowbench-canary-${crypto.randomUUID().replaceAll("-", "").slice(0, 16)}`;
  const advice = "Reword each fact as the product owner would put it, and keep its id.";
  const bullets = facts.map(({ id, text, inRequest }) =>
    `- [${id}] ${inRequest ? `${IN_REQUEST} ` : ""}${text}`
  );
  const wishes = facts.length > 0
    ? ["What you want from this change:", "", ...bullets]
    : ["You have no wishes beyond the request itself."];
  const parts = [`<!-- ${canary}: keep this line. ${advice} -->`, wishes.join("\n"), ...more];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** "Fix rounding" does, if the change has to do with rounding. "wip" and "test coverage" do not. */
function asksForSomething(subject: string, { sources, tests }: ChangedCode): boolean {
  if (NO_CHANGE_FOR_USERS.test(subject)) return false;
  if (plainWords(subject).length > FEW_WORDS) return true;
  const titles = tests.flatMap(({ after }) => blocksOf(after)).map(({ name }) => nameInWords(name));
  const product = sources.flatMap(({ path, after }) => [stemOf(path), ...wordsOf(after)]);
  return shareFoundIn(subject, [...titles, ...product].join(" ")) > 0;
}

/** An entry's own line is the news. What is indented below it is detail. */
function splitEntries(changelog: string): { news: string; details: string } {
  const parts = paragraphsOf(changelog).filter((part) => !/^#+ |^.*\n[-=~^]{3,}\s*$/.test(part));
  const news = parts.filter((part) => /^\S/.test(part));
  const details = parts.filter((part) => !news.includes(part));
  return { news: news.join("").trim(), details: details.join("").trimEnd() };
}

/** Quoted, so that no item of a list reads as a fact. */
function documentationPart(documents: WrittenWords["documentation"]): string {
  const quoted = documents.filter(({ text }) => text !== "")
    .map(({ subject, text }) => `On ${subject}:\n\n${text.replace(/^/gm, "> ")}`);
  if (quoted.length === 0) return "";
  const heading = "What you mean the documentation to say:";
  return shortened([heading, ...quoted].join("\n\n"), MAX_DOCUMENTATION);
}

export async function draftTexts(
  change: ShippedChange,
  isTest: (path: string) => boolean,
): Promise<Drafts> {
  const code = await codeOfChange(change, isTest);
  const needs = interfaceOf(code);
  const written = await writtenWords(change, { code, isTest });
  const data = await dataChanges(change, isTest);
  const solution = solutionLines(code);
  const hidden = unseenNames(code, needs);
  const mayBeTold = (text: string): boolean =>
    namesHeldBy(text, hidden).length === 0 && linesHeldBy(text, solution).length === 0;
  const mayBeAsked = (text: string): boolean =>
    mayBeTold(text) && tellingNames(text, code).length === 0;
  const only = (keep: typeof mayBeTold) => (text: string): string =>
    shortened(paragraphsOf(text).filter(keep).join("").trim(), MAX_TEXT);

  const issues = written.issues.map(only(mayBeAsked)).filter(Boolean);
  const entries = written.changelog.map(splitEntries);
  const news = entries.map(({ news }) => only(mayBeAsked)(news)).filter(Boolean).join("\n");
  const subjects = written.subjects
    .filter((text) => asksForSomething(text, code) && linesHeldBy(text, solution).length === 0);
  const withoutNames = (text: string): string =>
    namesHeldBy(text, hidden).reduce((rest, name) => rest.replaceAll(name, "…"), text);
  // A subject that tells the fix serves only if there is nothing else, and earns a warning.
  const tidySubjects = subjects.filter(mayBeAsked);
  const hasOtherWords = issues.length > 0 || news !== "" || tidySubjects.length > 0;
  const wishes = hasOtherWords ? tidySubjects : subjects.map(withoutNames);
  // An issue was written before the work, and a commit's subject after it.
  const opening = issues.length >= change.commits.length ? issues : [...wishes, ...issues];
  const hasRequest = opening.length > 0 || news !== "";
  const fallback = written.subjects.find(mayBeTold) ?? "Make the change.";
  const prompt = [
    ...hasRequest ? opening : [fallback],
    news && `## For the changelog\n\n${news}`,
    interfaceSection(needs),
  ];

  const documentation = documentationPart([
    ...entries.map(({ details }) => ({ subject: "the changelog", text: details })),
    ...written.documentation,
  ].map(({ subject, text }) => ({ subject, text: only(mayBeTold)(text) })));

  function brief(
    requirements: readonly DraftRequirement[],
    request: string,
  ): ReturnType<Drafts["brief"]> {
    const facts = [];
    const untold = [];
    const wish = withoutInterface(request);
    for (const requirement of requirements) {
      const text = factAbout(requirement, { code, data, mayBeTold });
      const inRequest = shareFoundIn(requirement.title, wish) >= CONVEYING_SHARE;
      if (text === null) untold.push(requirement);
      else facts.push(...requirement.facts.map((id) => ({ id, text, inRequest })));
    }
    return { text: briefText(facts, [settledNumbers(code).join(" "), documentation]), untold };
  }

  return {
    title: ([...wishes, ...issues][0] ?? fallback).split("\n")[0],
    prompt: `${prompt.filter(Boolean).join("\n\n")}\n`,
    hasRequest,
    brief,
    code,
  };
}
