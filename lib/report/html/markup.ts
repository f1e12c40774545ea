import { plain } from "../../system/text.ts";
import type { Table } from "../table.ts";

/** Markup that is safe to emit. Only `markup` and the chart library make it; all else is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return plain(String(content)).replace(/[&<>"']/g, (mark) => ENTITIES[mark]);
}

/** Not named `html`, which the formatter would take as leave to move white space, even inside `pre`. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((source, part, i) => source + render(values[i - 1]) + part));
}

export function note(text: string | undefined): Content {
  return text && markup`<p class="note">${text}</p>`;
}

/** Longer text wraps. A name does not. */
const LONG_CELL = 26;

/** Scrolls sideways on its own, so that the page never does. */
export function grid(head: readonly Content[], rows: readonly Content[][], words: number): Markup {
  const align = (i: number, cell?: Content): Content =>
    i < words &&
    markup` class="w${render(cell).replace(/<[^>]*>/g, "").length > LONG_CELL && " long"}"`;
  const headings = head.map((cell, i) => markup`<th scope="col"${align(i)}>${cell}</th>`);
  const body = rows.map((row) =>
    markup`<tr>${row.map((cell, i) => markup`<td${align(i, cell)}>${cell}`)}`
  );
  return markup`<div class="scroll" tabindex="0"><table><thead><tr>${headings}</thead><tbody>${body}</table></div>`;
}

export function tables(all: readonly Table[]): Content {
  return all.map((table) =>
    markup`<h3>${table.title}</h3>${note(table.note)}${grid(table.head, table.rows, table.words)}`
  );
}

/** Closed content is not laid out, which is what keeps a large report quick to open. */
export function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>${content}</details>`;
}
