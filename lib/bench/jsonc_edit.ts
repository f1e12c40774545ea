import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import type { Node } from "jsonc-parser";
import { readTextIfAny, realPath, writeAtomic } from "../system/files.ts";
import { matchName } from "../system/suggest.ts";

// Edits of a JSONC text that keep its comments and layout.

/** `undefined` removes the key. */
export function setValue(text: string, keys: (string | number)[], value: unknown): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  return applyEdits(text, modify(text, keys, value, { formattingOptions }));
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

/** The object under a top-level key, in whatever letter case that is written. */
function objectAt(text: string, key: string): Node {
  const tree = parseTree(text, [], { allowTrailingComma: true }) as Node;
  const written = (tree.children ?? []).map((pair) => pair.children?.[0].value);
  return findNodeAtLocation(tree, [matchName(key, written) ?? key]) as Node;
}

/** The first character after `offset` that is neither blank nor in a comment. */
function nextSign(text: string, offset: number): string {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()];
}

export interface Entry {
  name: string;
  /** The comment lines above it. */
  comments: string[];
  /** Its value, as written. */
  text: string;
}

/** The entries of the object under a top-level key. */
export function entriesAt(text: string, key: string): Entry[] {
  const object = objectAt(text, key);
  return (object.children ?? []).map((pair, index, pairs) => {
    const [name, value] = pair.children as Node[];
    const above = text.slice(index > 0 ? endOf(pairs[index - 1]) : object.offset, pair.offset);
    const comments = above.match(/(?<=^\s+)\/\/.*/gm) ?? [];
    return { name: name.value, comments, text: text.slice(value.offset, endOf(value)) };
  });
}

/** Adds an entry below all else in the object, so that each comment stays with its own line. */
export function appendEntry(text: string, key: string, entry: Entry): string {
  const object = objectAt(text, key);
  const closing = endOf(object) - 1;
  const last = object.children?.at(-1);
  const afterLast = last ? endOf(last) : closing;
  const hasTrailingComma = nextSign(text, afterLast) === ",";
  const comma = last && !hasTrailingComma ? "," : "";
  const above = (text.slice(0, afterLast) + comma + text.slice(afterLast, closing)).trimEnd();
  const pair = `${JSON.stringify(entry.name)}: ${entry.text}${hasTrailingComma ? "," : ""}`;
  const lines = [...entry.comments, pair].map((line) => `    ${line}\n`).join("");
  return `${above}\n\n${lines}  ${text.slice(closing)}`;
}

/** Replaces a user's file, through a link if it is one, and with the line endings that it has. */
export function saveEdited(path: string, text: string): void {
  const hasCrlf = readTextIfAny(path)?.includes("\r\n");
  writeAtomic(realPath(path), hasCrlf ? text.replaceAll("\n", "\r\n") : text);
}
