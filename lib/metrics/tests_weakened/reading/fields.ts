import type { Node } from "@babel/types";
import { chainOf, tokensOf, unwrap } from "./syntax.ts";

/** A leaf of an expected value. */
export interface Field {
  /** The index of the argument, then the keys that lead to the leaf. */
  path: string[];
  /** It is `expect.any(Number)` or the like. */
  open: boolean;
}

function leavesOf(wrapped: Node, path: string[]): Field[] {
  const node = unwrap(wrapped);
  if (node.type === "ArrayExpression" && node.elements.length > 0) {
    return node.elements.flatMap((element, index) =>
      element ? leavesOf(element, [...path, `${index}`]) : []
    );
  }
  if (node.type === "ObjectExpression" && node.properties.length > 0) {
    return node.properties.flatMap((property) =>
      property.type === "ObjectProperty"
        ? leavesOf(property.value, [...path, tokensOf(property.key).join().replaceAll('"', "")])
        : [{ path: [...path, "..."], open: false }]
    );
  }
  return [{ path, open: chainOf(node)[0].name === "expect" }];
}

export function fieldsOf(expected: readonly Node[]): Field[] {
  return expected.flatMap((node, index) => leavesOf(node, [`${index}`]));
}

/** The tokens that an inline snapshot's value would have as code. */
export function snapshotTokens(snapshot: Node): string[] {
  const text = tokensOf(snapshot).map((token) => token.startsWith('"') ? JSON.parse(token) : token)
    .join("");
  return Array.from(
    text.matchAll(/"(\w+)":|"[^"\n]*"|\d+(?:\.\d+)?|\w+|-/g),
    ([token, key]) => key ?? token,
  );
}
