// What Markdown and the terminal have in common.

import { plain } from "../../system/text.ts";
import type { Inline, TopSection } from "../document.ts";

/** A name with a line break in it could pass for a line of ours. */
export function oneLine(text: string): string {
  return plain(text).replace(/[\n\t\u2028\u2029]+/g, " ");
}

/** The words alone, without links or styles. */
export function wordsOf(inline: Inline): string {
  if (typeof inline === "string") return inline;
  if (Array.isArray(inline)) return inline.map(wordsOf).join("");
  if (inline.kind === "small") return inline.text && ` (${inline.text})`;
  return wordsOf(inline.text);
}

export function linesOf(text: string): string[] {
  return plain(text).replace(/\n$/, "").split(/[\n\u2028\u2029]/);
}

export function essentialFirst(sections: readonly TopSection[]): TopSection[] {
  return [
    ...sections.filter((section) => section.isEssential),
    ...sections.filter((section) => !section.isEssential),
  ];
}
