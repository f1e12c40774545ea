import { FRONT_MATTER } from "./front_matter.ts";

/** A heading of a Markdown text, and all up to the next heading of its level or above. */
export interface Section {
  heading: string;
  start: number;
  end: number;
}

/** In order. A section includes those below it. */
export async function sectionsOf(text: string): Promise<Section[]> {
  const { lexer } = await import("marked");
  let offset = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  const headings: { heading: string; depth: number; start: number }[] = [];
  for (const token of lexer(text.slice(offset))) {
    const start = Math.max(offset, text.indexOf(token.raw, offset));
    if (token.type === "heading" && token.text) {
      headings.push({ heading: token.text, depth: token.depth, start });
    }
    offset = start + token.raw.length;
  }
  return headings.map(({ heading, depth, start }, index) => {
    const next = headings.slice(index + 1).find((later) => later.depth <= depth);
    return { heading, start, end: next?.start ?? text.length };
  });
}

export async function withoutSections(
  text: string,
  isLeftOut: (heading: string) => boolean,
): Promise<string> {
  let kept = "";
  let offset = 0;
  for (const { heading, start, end } of await sectionsOf(text)) {
    if (start < offset || !isLeftOut(heading)) continue;
    kept += text.slice(offset, start);
    offset = end;
  }
  return kept + text.slice(offset);
}
