import type { Node } from "@babel/types";
import { chainOf, isFunction, type Link, tokensOf } from "./syntax.ts";

/** What a local name stands for: `["assert", "strict", "equal"]` for a strict `equal`. */
export type Imports = ReadonlyMap<string, string[]>;

/** An assertion as it is written, whatever its library. */
export interface Parts {
  matcher: string;
  negated?: boolean;
  coerces?: boolean;
  subject: Node | undefined;
  /** The property of the subject that is checked, where the matcher implies one. */
  property?: string[];
  expected: Node[];
  /** The expected value, where the matcher implies one. */
  implied?: string;
}

/** These take no expected value: their second argument is a message. */
const UNARY = /^(ok|assert|ifError|exists|false|doesNotThrow|doesNotReject)$/;
/** Chai's assertions that need no call. */
const GETTER =
  /^(true|false|null|undefined|NaN|ok|exist|empty|called(Once|Twice)?|fulfilled|rejected)$/;

export function resolvedChain(node: Node, imports: Imports): Link[] {
  const [first, ...rest] = chainOf(node);
  const names = imports.get(first.name) ?? [first.name];
  const owners = names.slice(0, -1).map((name) => ({ name, args: null }));
  return [...owners, { ...first, name: names.at(-1)! }, ...rest];
}

function expectParts(links: Link[]): Parts | null {
  const start = links.find((link) => link.args);
  const last = links.at(-1)!;
  if (!start || !["expect", "soft", "poll"].includes(start.name) || start === last) return null;
  const has = (word: string): boolean => links.some(({ name }) => name === word);
  const asserts = last.args
    ? !/^(then|catch|finally)$/.test(last.name)
    : has("to") && GETTER.test(last.name);
  if (!asserts) return null;
  return {
    matcher: last.name,
    negated: has("not"),
    subject: start.args![0],
    expected: last.args ?? [],
  };
}

function assertParts(links: Link[], coercing: boolean): Parts | null {
  const { name, args } = links.at(-1)!;
  const method = name.replace(/^assert([A-Z])/, (_, first) => first.toLowerCase());
  const matcher = method === "strict" ? "ok" : method;
  if (matcher === "fail") return null;
  const coerces = coercing && /^(equal|deepEqual)$/.test(matcher) &&
    !links.some((link) => link.name === "strict");
  return {
    matcher,
    coerces,
    subject: args![0],
    expected: UNARY.test(matcher) ? [] : args!.slice(1, 2),
  };
}

/** supertest's `.expect(status[, body])`, `.expect(header, value)` and `.expect(body)`. */
function responseParts([first, second]: Node[]): Parts | null {
  if (!first || isFunction(first)) return null;
  if (first.type === "NumericLiteral" && second && /^(Object|Array)Expression$/.test(second.type)) {
    return {
      matcher: "toEqual",
      subject: undefined,
      property: ["body", "status"],
      expected: [first, second],
    };
  }
  const isHeader = first.type === "StringLiteral" && second !== undefined;
  const isBody = /^(Object|Array)Expression$|^(String|RegExp|Template)Literal$/.test(first.type);
  const value = isHeader ? second : first;
  return {
    matcher: value.type === "RegExpLiteral" ? "toMatch" : "toEqual",
    subject: undefined,
    property: [
      "response",
      isHeader ? tokensOf(first)[0].toLowerCase() : isBody ? "body" : "status",
    ],
    expected: [value],
  };
}

/** Null unless the call, or the property that is read, asserts something. */
export function partsOf(node: Node, imports: Imports): Parts | null {
  const links = resolvedChain(node, imports);
  const names = links.map((link) => link.name);
  if (names[0] === "expect") return expectParts(links);
  const { name, args } = links.at(-1)!;
  if (!args) return null;
  const calls = links.filter((link) => link.args).length;
  if (name === "expect" && calls > 1) return responseParts(args);
  if (calls === 1 && (names.slice(0, 2).includes("assert") || /^assert[A-Z]/.test(names[0]))) {
    return assertParts(links, imports.get(chainOf(node)[0].name)?.[0] === "assert");
  }
  return null;
}
