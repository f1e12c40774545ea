// The prompt and the brief that need no model.
import { liesIn, type Outline, type Span } from "../../languages/outline/outline.ts";
import { wordsIn } from "../../languages/outline/read_outline.ts";
import { splitCase } from "../../languages/test_names.ts";
import { groupBy } from "../../system/collections.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { DraftRequirement } from "../trial/test_outcomes.ts";
import { type ChangedCode, codeOfChange, type ParsedChange } from "./changed_code.ts";
import { interfaceOf, interfaceSection } from "./interface.ts";
import { linesHeldBy, solutionLines, withoutSolution } from "./leaks.ts";
import { withoutPointers } from "./pointers.ts";
import { newPrivateNames } from "./private_names.ts";
import { blocksNamed, stringSpansOf } from "./test_code.ts";
import { commentText, writtenWords } from "./written_words.ts";

// What a brief says of one requirement, from the test that checks it.

const MAX_CASES = 24;
/** Characters of one fact's notes, and of its examples. */
const MAX_PART = 3000;

function testName(id: string): string {
  return id.replace(/^.*?::/s, "");
}

function spansIn<Inner extends Span>(spans: readonly Inner[], blocks: readonly Span[]): Inner[] {
  return spans.filter((span) => blocks.some((block) => liesIn(span, block)));
}

/** A test, and the tables of cases that it names. */
function testWithTables(name: string, file: Outline): Span[] {
  const test = blocksNamed(file, name);
  const named = new Set(spansIn(file.names, test).map(({ text }) => text));
  const tables = file.declarations.filter(({ kind, name }) => kind === "value" && named.has(name));
  return [...test, ...tables];
}

/** What a test's author says of it, in its doc string and its comments. */
function notesOn(name: string, { after }: ParsedChange): string[] {
  const comments = spansIn(after.comments, blocksNamed(after, name));
  const notes = comments.map(({ text }) => commentText(text)).join("\n").split(/\n\s*\n/);
  return notes.map((note) => withoutPointers(note).replace(/\s+/g, " "));
}

/**
 * The texts that a test puts in and expects, since its name may be no more than `option_04`.
 * Those of one line stay together. The lines that the test had before are in the repo already.
 */
function examplesIn(name: string, { before, after }: ParsedChange): string[] {
  const oldCode = testWithTables(name, before).map(({ text }) => text).join("\n");
  const lineStart = ({ from }: Span): number => after.code.lastIndexOf("\n", from) + 1;
  const isNew = (span: Span): boolean =>
    !oldCode.includes(after.code.slice(lineStart(span), span.to).trim());
  const strings = spansIn(stringSpansOf(after, after), testWithTables(name, after));
  return [...groupBy(strings, (span) => String(lineStart(span))).values()]
    .filter((line) => line.some(isNew))
    .map((line) => line.map(({ text }) => `"${text.replace(/\r?\n/g, "\\n")}"`).join(", "));
}

/** As many of the texts as fit, each whole. */
function fitting(texts: readonly string[]): string[] {
  let length = 0;
  return texts.filter((text) => {
    length += text.length;
    return length <= MAX_PART;
  });
}

function listed(label: string, items: readonly string[]): string {
  return items.length > 0 ? `${label}: ${items.join("; ")}.` : "";
}

/** No fact holds a private name, or one of the lines in `solution`. */
function factsOf(
  requirements: readonly DraftRequirement[],
  { code, solution }: { code: ChangedCode; solution: readonly string[] },
): { id: string; text: string }[] {
  const hidden = newPrivateNames(code);
  const mayBeTold = (text: string): boolean =>
    !wordsIn(text).some((word) => hidden.has(word)) && linesHeldBy(text, solution).length === 0;

  return requirements.flatMap(({ title, tests, facts }) => {
    const names = tests.map(testName);
    const fromTest = (read: typeof notesOn): string[] => {
      const texts = names.length > 0 ? code.tests.flatMap((file) => read(names[0], file)) : [];
      return fitting(texts.filter(mayBeTold));
    };
    const cases = names.flatMap((name) => splitCase(name).parameters ?? []).slice(0, MAX_CASES);
    const parts = [
      `${title}.`,
      ...fromTest(notesOn),
      listed("Cases", cases),
      listed("Texts that go in or come out", fromTest(examplesIn)),
    ];
    return facts.map((id) => ({ id, text: parts.filter(Boolean).join(" ") }));
  });
}

export interface Drafts {
  title: string;
  prompt: string;
  brief(requirements: readonly DraftRequirement[]): string;
  code: ChangedCode;
}

/** Characters of one message, changelog or document, and of all the documents together. */
const MAX_TEXT = 3000;
const MAX_DOCUMENTATION = 12_000;

/** Cuts at the end of a line. */
export function shortened(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/\n.*$/, "")}\n…`;
}

/** The PO never sees the canary in the first line. */
export function briefText(facts: readonly { id: string; text: string }[], more = ""): string {
  const canary = `flowbench-canary-${crypto.randomUUID().replaceAll("-", "").slice(0, 16)}`;
  const advice = "Reword each fact as the product owner would put it, and keep its id.";
  const wishes = facts.length > 0
    ? ["What you want from this change:", "", ...facts.map(({ id, text }) => `- [${id}] ${text}`)]
    : ["You have no wishes beyond the request itself."];
  const parts = [`<!-- ${canary}: keep this line. ${advice} -->`, wishes.join("\n"), more];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

export async function draftTexts(
  change: ShippedChange,
  isTest: (path: string) => boolean,
): Promise<Drafts> {
  const code = await codeOfChange(change, isTest);
  const written = await writtenWords(change, { code, isTest });
  const solution = solutionLines(code);
  const safe = (text: string): string => shortened(withoutSolution(text, solution), MAX_TEXT);

  // A branch's only commit often repeats the message of its merge.
  const messages = written.messages.map(safe).filter((message, index, all) =>
    message && !all.some((other, place) => place !== index && other.startsWith(`${message}\n`))
  );
  const request = messages.join("\n\n") || "Make the change.";
  const changelog = written.changelog.map(safe).filter(Boolean).join("\n\n");
  const prompt = [
    request,
    changelog && `## For the changelog\n\n${changelog}`,
    interfaceSection(interfaceOf(code)),
  ];

  // Quoted, so that no item of a list reads as a fact.
  const documents = written.documentation
    .map(({ subject, text }) => ({ subject, text: safe(text) }))
    .filter(({ text }) => text !== "")
    .map(({ subject, text }) => `On ${subject}:\n\n${text.replace(/^/gm, "> ")}`);
  const documentation = documents.length === 0 ? "" : shortened(
    ["What you mean the documentation to say:", ...documents].join("\n\n"),
    MAX_DOCUMENTATION,
  );

  return {
    title: request.split("\n")[0],
    prompt: `${prompt.filter(Boolean).join("\n\n")}\n`,
    brief: (requirements) => briefText(factsOf(requirements, { code, solution }), documentation),
    code,
  };
}
