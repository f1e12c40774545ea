import { parse } from "@std/jsonc";
import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { matchName } from "../system/suggest.ts";
import { checkSources, type KeyPath, type Source } from "./source.ts";

function keysOf(node: Node): Node[] {
  if (node.type !== "object") return [];
  return (node.children ?? []).flatMap((pair) => pair.children?.slice(0, 1) ?? []);
}

/** JSON lets the later of two win, which would drop a config or a limit in silence. */
function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<string>();
  for (const key of keysOf(node)) {
    if (seen.has(key.value)) return key;
    seen.add(key.value);
  }
  return node.children?.map(repeatedKey).find(Boolean);
}

function nearestNode(tree: Node, keys: KeyPath): Node {
  let node = tree;
  for (const key of keys) {
    const spelled = node.type === "object"
      ? matchName(String(key), keysOf(node).map(({ value }) => value))
      : key;
    if (spelled === undefined) break;
    const child = findNodeAtLocation(node, [spelled as string | number]);
    if (!child) break;
    node = child;
  }
  return node;
}

function parseSource(path: string, text: string): Source {
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true }) as Node;
  if (errors.length > 0) {
    const [{ error, offset }] = errors;
    const fault = printParseErrorCode(error).replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
    const near = JSON.stringify(text.slice(offset, offset + 30).split("\n")[0]);
    throw new UsageError(
      `${path}:${lineAt(offset)}: ${fault} at ${near}. It must be JSON; comments are allowed.`,
    );
  }
  const twice = repeatedKey(tree);
  if (twice) {
    throw new UsageError(
      `${path}:${lineAt(twice.offset)}: "${twice.value}" is given twice. Remove one.`,
    );
  }
  return { path, value: parse(text), lineOf: (keys) => lineAt(nearestNode(tree, keys).offset) };
}

export function readJsoncSource(path: string): Source {
  try {
    return parseSource(path, readUserText(path));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new UsageError(`${path}:1: it is nested too deeply. Is it the right file?`);
  }
}

/** For a file that a bench may leave out. */
export function readJsoncSourceOr(path: string, fallback: unknown): Source {
  return exists(path) ? readJsoncSource(path) : { path, value: fallback, lineOf: () => 1 };
}

/** A user's JSONC file. A mistake names the file, the line and the nearest valid value. */
export function readJsonc<T>(path: string, schema: z.ZodType<T>): T {
  return checkSources([readJsoncSource(path)], schema);
}
