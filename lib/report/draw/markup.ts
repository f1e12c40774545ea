import { plain } from "../../system/text.ts";

/** HTML that is safe to emit. Only `markup` and the chart library make it; all else is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function sourceOf(content: Content): string {
  if (!content) return "";
  if (content instanceof Markup) return content.source;
  if (typeof content !== "string") return content.map(sourceOf).join("");
  return plain(content).replace(/[&<>"']/g, (mark) => ENTITIES[mark]);
}

/** The formatter would move white space in a template named `html`, even inside `pre`. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((source, part, i) => source + sourceOf(values[i - 1]) + part));
}
