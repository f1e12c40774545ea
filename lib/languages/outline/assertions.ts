// Reads a test's assertions. The test libraries of all four languages spell them much alike.

import type { SyntaxNode } from "@lezer/common";
import { childrenOf, type Span } from "./grammar.ts";

/** What an assertion says of a value. */
export interface Claim {
  actual: string;
  relation: "equals" | "contains" | "matches";
  isNegated: boolean;
  expected: string;
}

export interface Assertion extends Span {
  /** Absent if it is of some other kind. */
  claim?: Claim;
  /** What it prints when it fails, which no solution has to match. */
  message?: Span;
}

type SpanOf = (first: SyntaxNode, last?: SyntaxNode) => Span;

const NODES = ["CallExpression", "CallExpr", "MacroInvocation", "AssertStatement"];
const START = /^(\w+\.)?(assert|expect\b|require\.)/;

const RELATIONS: [verb: RegExp, relation: Claim["relation"]][] = [
  [/(equals?|_eq|_ne|tobe)$/, "equals"],
  [/contains?$/, "contains"],
  [/match$/, "matches"],
];
const TAKES_A_CONDITION = /^(t\.)?assert(\.ok)?$/;

function splitAtCommas(nodes: readonly SyntaxNode[], span: SpanOf): Span[] {
  const parts: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (span(node).text === ",") parts.push([]);
    else parts.at(-1)!.push(node);
  }
  return parts.filter(({ length }) => length > 0).map((part) => span(part[0], part.at(-1)));
}

/** `expect(a).not.toBe(b)` has the verb `expect.not.tobe`, and the operands `a` and `b`. */
function takeApart(node: SyntaxNode, span: SpanOf): { verb: string; operands: Span[] } {
  if (node.name === "AssertStatement") {
    return { verb: "assert", operands: splitAtCommas(childrenOf(node).slice(1), span) };
  }
  const lists = [];
  for (let call: SyntaxNode | null = node; call; call = call.firstChild) {
    const list = call.getChild("ArgList") ?? call.getChild("Arguments") ??
      call.getChild("ParenthesizedTokens");
    if (list) lists.unshift(list);
  }
  const words = lists.reduce((rest, list) => rest.replace(span(list).text, ""), span(node).text);
  return {
    verb: words.replace(/[\s!;]/g, "").toLowerCase(),
    // Go's libraries take the test itself first.
    operands: lists.flatMap((list) => splitAtCommas(childrenOf(list).slice(1, -1), span))
      .filter(({ text }, index) => index > 0 || text !== "t"),
  };
}

/** `a == b`, `b in a` or `a.includes(b)`. */
function claimOfCondition(condition: string): Claim | undefined {
  const bare = condition.replace(/(["'`])(?:\\.|.)*?\1/gs, (text) => "s".repeat(text.length));
  if (/&&|\|\|| (and|or|for|if) |^not /.test(bare)) return undefined;
  const call = /^(!?)([\w.]+)\.(?:includes|contains)\((.*)\)$/s.exec(condition);
  if (call) {
    return { actual: call[2], relation: "contains", isNegated: call[1] === "!", expected: call[3] };
  }
  const [operator, another] = bare.matchAll(/ ([=!]==?|(?:not )?in) /g);
  if (!operator || another) return undefined;
  const left = condition.slice(0, operator.index);
  const right = condition.slice(operator.index + operator[0].length);
  const isNegated = /^(!|not)/.test(operator[1]);
  return operator[1].endsWith("in")
    ? { actual: right, relation: "contains", isNegated, expected: left }
    : { actual: left, relation: "equals", isNegated, expected: right };
}

export function assertionAt(node: SyntaxNode, span: SpanOf): Assertion | undefined {
  if (!NODES.includes(node.name) || !START.test(span(node).text)) return undefined;
  const { verb, operands: [first, second, third] } = takeApart(node, span);
  if (first && TAKES_A_CONDITION.test(verb)) {
    return { ...span(node), claim: claimOfCondition(first.text), message: second };
  }
  const [, relation] = RELATIONS.find(([pattern]) => pattern.test(verb)) ?? [];
  if (!relation || !second) return span(node);
  const isNegated = /not|_ne$/.test(verb);
  const claim = { actual: first.text, relation, isNegated, expected: second.text };
  return { ...span(node), claim, message: third };
}
