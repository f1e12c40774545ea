// Whether two texts speak of the same thing, in any language.

import { count } from "./collections.ts";

/** So many letters stand for a word, so that "rounds" and "rounding" are one. */
const STEM_LETTERS = 4;

/** Names in code are taken apart: `getGitBranch` is three words. */
export function plainWords(text: string): string[] {
  const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})|[_./-]/gu, " ").toLowerCase();
  return [...new Intl.Segmenter("en", { granularity: "word" }).segment(spaced)]
    .filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
}

function stemsOf(text: string): Set<string> {
  const words = plainWords(text).filter((word) => !/^[a-z]{1,2}$/.test(word));
  return new Set(words.map((word) => word.slice(0, STEM_LETTERS)));
}

export function sharedWords(text: string, other: string): number {
  const theirs = stemsOf(other);
  return count([...stemsOf(text)], (stem) => theirs.has(stem));
}

/** The share of a text's words that another has too, from 0 to 1. */
export function shareFoundIn(text: string, other: string): number {
  return sharedWords(text, other) / Math.max(1, stemsOf(text).size);
}
