// Finds where a prompt or a brief gives the solution away.
import type { Span } from "../../languages/outline/grammar.ts";
import { liesIn } from "../../languages/outline/outline.ts";
import { isChosenName, wordsIn } from "../../languages/outline/read_outline.ts";
import { distinct } from "../../system/collections.ts";
import type { ChangedCode, ParsedChange } from "./changed_code.ts";
import { editedPart } from "./test_code.ts";

/** A line with fewer tokens, such as `return None`, could be in any text. */
const MIN_TOKENS = 7;

function squeezed(code: string): string {
  return code.replace(/\s+/g, "").replace(/'/g, '"').replace(/[;,{:]$/, "");
}

/** The lines that a change adds, with their comments and signatures blanked. */
function addedLines({ before, after }: ParsedChange): Span[] {
  const characters = after.code.split("");
  const signatures = after.declarations.map(({ from, bodyFrom }) => ({ from, to: bodyFrom }));
  for (const { from, to } of [...after.comments, ...after.inlineTests, ...signatures]) {
    for (let index = from; index < to; index++) {
      if (characters[index] !== "\n") characters[index] = " ";
    }
  }
  const old = new Set(before.code.split("\n").map(squeezed));
  return [...characters.join("").matchAll(/^.*\S.*$/gm)]
    .map(({ 0: text, index }) => ({ text, from: index, to: index + text.length }))
    .filter(({ from, to }) => !old.has(squeezed(after.code.slice(from, to))));
}

/** The added lines that only the solution has. What a test also holds is how it is used. */
export function solutionLines({ sources, tests }: ChangedCode): string[] {
  const usage = squeezed(
    tests.map(({ after }) => after.inlineTests.length > 0 ? "" : after.code).join(""),
  );
  return sources.flatMap((file) =>
    addedLines(file).filter((line) => {
      const isText = file.after.strings.some((string) => liesIn(line, string));
      const bare = line.text.replace(/(["'`]).*?\1/g, "s");
      const tokens = bare.match(/[\p{L}\p{N}_]+|\S/gu) ?? [];
      return !isText && tokens.length >= MIN_TOKENS && !usage.includes(squeezed(line.text));
    })
  ).map(({ text }) => text.trim().replace(/^=>?\s*/, ""));
}

/** Those of the solution's lines that a text holds, however it spaces them. */
export function linesHeldBy(text: string, lines: readonly string[]): string[] {
  const flat = squeezed(`${text} .`);
  return [...new Set(lines.filter((line) => flat.includes(squeezed(line))))];
}

/** A text's blocks of code, paragraphs and list items, each with the line ends that follow it. */
export function paragraphsOf(text: string): string[] {
  const paragraph = /^ *(```|~~~)[^]*?^ *\1.*\n*|(?:.+\n?)(?:(?! *([-*+] |```|~~~)).+\n?)*\n*/gm;
  return text.replaceAll("\r\n", "\n").match(paragraph) ?? [];
}

/** What a text writes as code: in backticks, or with a dot, an underscore or a hump in it. */
function codeTerms(text: string): string[] {
  const marked = [...text.matchAll(/`+([^`\n]+)`+/g)].map(([, term]) => term);
  const spelt = text.match(/\b\w*(?:\w[._]\w|[a-z][A-Z])[\w.]*\b/g) ?? [];
  return [...marked, ...spelt];
}

/** Those of the names that a text writes as code. A name may be a plain word too. */
export function namesHeldBy(text: string, names: ReadonlySet<string>): string[] {
  const terms = [...codeTerms(text), ...text.match(/\b_\w+/g) ?? []];
  return distinct(terms.flatMap(wordsIn).filter((word) => names.has(word)));
}

/**
 * The names by which a text seems to tell the fix. The solution's new lines use them, but they are
 * no part of what the product offers or of what the tests observe.
 */
export function tellingNames(text: string, code: ChangedCode): string[] {
  const { sources, tests } = code;
  const inFix = new Set(sources.flatMap((file) => {
    const lines = addedLines(file);
    const names = file.after.names.filter((name) =>
      lines.some((line) => liesIn(name, line) && line.text.includes(name.text))
    );
    return names.map(({ text }) => text);
  }));
  const visible = new Set([
    ...sources.flatMap(({ before, after }) => [...before.declarations, ...after.declarations])
      .filter(({ isPublic }) => isPublic)
      .flatMap(({ signature }) => wordsIn(signature)),
    ...tests.map(editedPart).flatMap(({ names }) => names).map(({ text }) => text),
  ]);
  const isTelling = (name: string): boolean =>
    isChosenName(name) && inFix.has(name) && !visible.has(name);
  // A name that is reached through one of the product's own modules is one that it offers.
  const modules = new Set(sources.flatMap(({ path }) => wordsIn(path)));
  const terms = codeTerms(text).map(wordsIn).filter(([first]) => !modules.has(first));
  return [...new Set(terms.flat())].filter(isTelling);
}
