import { LANGUAGES } from "../registry.ts";
import type { Grammar } from "./grammar.ts";
import { emptyOutline, type Outline, parseOutline } from "./outline.ts";

/** A small repo may not have used these yet, and no worker needs to be told them. */
const KEYWORDS = new Set(
  `and async await bool break case catch class const continue def default elif else except export
  false finally float for from func function import int lambda len length let list map new none not
  null object package raise return self str string the this throw true try type typeof undefined
  var while with yield`.split(/\s+/),
);

const COMMENT = /\/\*[^]*?\*\/|(?<=^|\s)(\/\/|# ).*/g;
const WORD = /[\p{L}_][\p{L}\p{N}_]*/gu;

export function wordsIn(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** Whether a word is one that somebody chose, and so might have to be told. */
export function isChosenName(word: string): boolean {
  return word.length > 2 && !KEYWORDS.has(word.toLowerCase());
}

export function grammarOf(path: string): Grammar | undefined {
  return LANGUAGES.find(({ extension }) => extension.test(path))?.grammar;
}

/** With no grammar, every word outside a comment counts as a name. */
function wordOutline(code: string): Outline {
  const bare = code.replace(COMMENT, (comment) => " ".repeat(comment.length));
  const names = [...bare.matchAll(WORD)].map(({ 0: text, index }) => ({
    text,
    from: index,
    to: index + text.length,
    isBound: false,
    isMember: false,
  }));
  return { ...emptyOutline(), names };
}

export async function readOutline(path: string, code: string): Promise<Outline> {
  const grammar = grammarOf(path);
  return grammar ? await parseOutline(grammar, { path, code }) : wordOutline(code);
}
