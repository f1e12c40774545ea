// What a brief says of each requirement, from the tests that check it.

import { basename } from "@std/path";
import { isCode, isConfig } from "../../languages/file_kinds.ts";
import type { Assertion } from "../../languages/outline/assertions.ts";
import type { Span } from "../../languages/outline/grammar.ts";
import { liesIn } from "../../languages/outline/outline.ts";
import { splitCase } from "../../languages/test_names.ts";
import { distinct } from "../../system/collections.ts";
import { plainWords } from "../../system/words.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { DraftRequirement } from "../trial/test_outcomes.ts";
import type { ChangedCode, ParsedChange } from "./changed_code.ts";
import { withoutPointers } from "./pointers.ts";
import { type Block, blocksNamed } from "./test_code.ts";
import { commentText } from "./written_words.ts";

/** A file of the tests that is no code, such as a snapshot, with the lines that change in it. */
export interface DataChange {
  path: string;
  removed: string[];
  added: string[];
}

export interface FactSources {
  code: ChangedCode;
  data: readonly DataChange[];
  mayBeTold(text: string): boolean;
}

const MAX_CASES = 24;
const MAX_EXAMPLES = 6;
/** Characters of a call in an example. */
const MAX_CALL = 200;
/** Characters of one fact's notes, of its examples, and of its snapshot. */
const MAX_PART = 3000;

const LITERAL = /["'`]|(?<![\w.[])\d/;
/** A variable of the test's would mean nothing to a reader. */
const VALUE = /^([a-z]?["'`/[{(\d-]|(true|false|null|undefined|none|nil)$)/i;
const VERBS = {
  equals: ["is", "is not"],
  contains: ["contains", "does not contain"],
  matches: ["matches", "does not match"],
};

/** One test, in the changed file that holds it. One whose title is computed has no blocks. */
interface Located {
  file: ParsedChange;
  name: string;
  blocks: Block[];
}

function locate(id: string, { tests }: ChangedCode): Located[] {
  // A runner may put the file and a group before the test's own name.
  const name = id.split("::").at(-1)!;
  const inOwnFile = tests.filter(({ path }) => id.startsWith(`${path}::`));
  return (inOwnFile.length > 0 ? inOwnFile : tests)
    .map((file) => ({ file, name, blocks: blocksNamed(file.after, name) }))
    .filter(({ blocks }) => blocks.length > 0 || inOwnFile.length > 0);
}

function spansIn<Inner extends Span>(spans: readonly Inner[], blocks: readonly Span[]): Inner[] {
  return spans.filter((span) => blocks.some((block) => liesIn(span, block)));
}

/** A name such as `countConfigs` keeps its small letter. */
function sentence(text: string): string {
  const flat = text.replace(/\s+/g, " ").trim();
  const started = flat.replace(/^\p{Ll}(?=\p{Ll}*(\s|$))/u, (letter) => letter.toUpperCase());
  return /[.!?:]$/.test(started) ? started : `${started}.`;
}

/** What a test's author says of it, in its doc string and its comments. */
function notesOn({ file: { after }, blocks }: Located): string[] {
  const notes: string[] = [];
  let end = 0;
  for (const comment of spansIn(after.comments, blocks)) {
    const text = commentText(comment.text);
    const goesOn = notes.length > 0 && after.code.slice(end, comment.from).trim() === "";
    notes.push(goesOn ? `${notes.pop()}\n${text}` : text);
    end = comment.to;
  }
  return notes.flatMap((note) => withoutPointers(note).split(/\n\s*\n/)).filter(Boolean)
    .map(sentence);
}

/** `total([1])` for `sum`, after `const sum = total([1]);`. */
function withCallWrittenOut(expression: string, earlierCode: string): string {
  const [, variable, members] = /^(\w+)((?:\.\w+)*)$/.exec(expression) ?? [];
  const assignment = new RegExp(`\\b${variable} :?= (?:await )?([\\w.]+\\(.*\\));?$`, "gm");
  const [only, another] = variable ? earlierCode.matchAll(assignment) : [];
  return only && !another ? `${only[1]}${members}` : expression;
}

/**
 * An assertion in words, if it says something without the rest of its test. A count of things that
 * the test itself made does not, and nor does a text that it put in.
 */
function exampleOf(assertion: Assertion, { file, blocks }: Located, solution: string): string[] {
  const { claim } = assertion;
  if (!claim || !VALUE.test(claim.expected)) return [];
  const block = blocks.find((block) => liesIn(assertion, block))!;
  const earlier = file.after.code.slice(block.from, assertion.from);
  const call = withCallWrittenOut(claim.actual, earlier).replace(/\s+/g, " ");
  const expected = claim.expected.replace(/\n\s*/g, "\\n");
  const verb = VERBS[claim.relation][Number(claim.isNegated)];
  if (LITERAL.test(call) && call.length <= MAX_CALL) return [`\`${call}\` ${verb} ${expected}`];

  const isNews = /^[\d._]+$/.test(expected)
    ? expected.length > 1 && solution.includes(expected)
    : LITERAL.test(expected) && !earlier.includes(expected);
  const member = /^\w+\.([\w.]+)$/.exec(claim.actual)?.[1];
  return isNews ? [`${member ? `\`${member}\`` : "the result"} ${verb} ${expected}`] : [];
}

function examplesIn(test: Located, { sources }: ChangedCode): string[] {
  const { file: { before, after }, name, blocks } = test;
  const old = blocksNamed(before, name).map(({ text }) => text).join("\n");
  const solution = sources.map(({ after }) => after.code).join("\n");
  return spansIn(after.assertions, blocks).filter(({ text }) => !old.includes(text))
    .flatMap((assertion) => exampleOf(assertion, test, solution));
}

/** The new rows of a test's table, which lies in the test or is named by it. */
function rowsIn({ file: { before, after }, blocks }: Located): string[] {
  const named = new Set(spansIn(after.names, blocks).map(({ text }) => text));
  const tables = after.declarations.filter(({ kind, name }) => kind === "value" && named.has(name));
  return [...blocks, ...tables].flatMap(({ text }) => text.split("\n")).map((line) => line.trim())
    .filter((line) => /^[{[(].*[}\])],$/.test(line) && !before.code.includes(line))
    .map((line) => `\`${line.slice(0, -1)}\``);
}

/** A test that is as it was can only have begun to fail by its data. */
function dataBehind(tests: readonly Located[], data: readonly DataChange[]): DataChange[] {
  const isUnchanged = tests.every(({ file, blocks }) =>
    blocks.length > 0 && blocks.every(({ text }) => file.before.code.includes(text))
  );
  const named = data.filter(({ path }) =>
    tests.some(({ file, blocks }) =>
      blocks.some(({ text }) => text.includes(basename(path))) ||
      basename(path).startsWith(basename(file.path))
    )
  );
  return named.length === 0 && isUnchanged ? [...data] : named;
}

function describeData({ removed, added }: DataChange): string {
  const quoted = (lines: string[]): string => JSON.stringify(lines.join("\n"));
  if (added.length === 0) return `It no longer has ${quoted(removed)}.`;
  if (removed.length === 0) return `It goes with this sample: ${quoted(added)}.`;
  return `What was ${quoted(removed)} must now be ${quoted(added)}.`;
}

/** As many of the texts as fit, each whole. */
function fitting(texts: readonly string[]): string[] {
  let length = 0;
  return distinct(texts).filter((text) => {
    length += text.length;
    return length <= MAX_PART;
  });
}

/** Null if the requirement compares with a snapshot that no fact could hold. */
export function factAbout(
  { title, tests }: DraftRequirement,
  { code, data, mayBeTold }: FactSources,
): string | null {
  const located = tests.slice(0, 1).flatMap((id) => locate(id, code));
  const tellable = (texts: string[]): string[] => fitting(texts.filter(mayBeTold));
  const files = dataBehind(located, data);
  const samples = tellable(files.map(describeData));
  const isUntold = (file: DataChange): boolean =>
    file.removed.length > 0 && !samples.includes(describeData(file));
  if (files.some(isUntold)) return null;

  const parameters = tests.flatMap((id) => splitCase(id.replace(/^.*?::/s, "")).parameters ?? []);
  const rows = parameters.length > 0 ? located.flatMap(rowsIn) : [];
  const cases = tellable(rows.length > 0 ? rows : parameters).slice(0, MAX_CASES);
  const examples = tellable(located.flatMap((test) => examplesIn(test, code)))
    .slice(0, MAX_EXAMPLES);
  return [
    sentence(withoutPointers(title).replaceAll(" > ", ": ")),
    ...tellable(located.flatMap(notesOn)),
    ...cases.length > 0 ? [`That holds for ${cases.join(", ")}.`] : [],
    ...examples.length > 0 ? [`For example, ${examples.join("; ")}.`] : [],
    ...samples,
  ].join(" ");
}

/** A new constant that is a plain number is a decision, and no test need spell it. */
export function settledNumbers({ sources }: ChangedCode): string[] {
  return sources.flatMap(({ before, after }) =>
    after.declarations.filter(({ kind, text }) => kind === "value" && !before.code.includes(text))
      .flatMap(({ name, text }) => {
        const number = /= *(-?\d[\d._ *]*);?$/.exec(text)?.[1];
        return number ? [`The ${plainWords(name).join(" ")} is ${number.trim()}.`] : [];
      })
  );
}

/** The files of the tests that are no code, and that the change writes. */
export async function dataChanges(
  { trees: { base, result }, edits }: ShippedChange,
  isTest: (path: string) => boolean,
): Promise<DataChange[]> {
  const changes = [];
  for (const { path, mode, lines } of edits) {
    if (!isTest(path) || isCode(path) || isConfig(path) || mode === null || lines === 0) continue;
    const [before, after] = (await Promise.all([base.read(path), result.read(path)]))
      .map((text) => new Set(text.split(/\r?\n/).filter(Boolean)));
    const removed = [...before].filter((line) => !after.has(line));
    const added = [...after].filter((line) => !before.has(line));
    if (removed.length + added.length > 0) changes.push({ path, removed, added });
  }
  return changes;
}
