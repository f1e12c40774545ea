import type { Node } from "@babel/types";
import { type Imports, resolvedChain } from "./parts.ts";
import { isFunction, tokensOf } from "./syntax.ts";

export interface TestCall {
  kind: "test" | "group";
  title: string;
  /** A function, the name of one, or a call that makes one. */
  body: Node | undefined;
  skipped: boolean;
  only: boolean;
  /** The rows of `.each`. */
  table: Node[];
}

const GROUP = /^([xf]?describe|suite|x?context)$/;
const TEST = /^([xf]?it|x?test|specify)$/;
/** A test that is expected to fail no longer stands for its assertions either. */
const SKIPS = ["skip", "todo", "skipIf", "runIf", "fails", "failing", "fixme", "ignore"];
const MODIFIERS = [
  ...SKIPS,
  "only",
  "each",
  "for",
  "concurrent",
  "sequential",
  "serial",
  "describe",
  "()",
];

/** The options that a call switches on, as in `{ skip: true }`. */
function optionsSet(args: Node[]): string[] {
  return args
    .flatMap((arg) => arg.type === "ObjectExpression" ? arg.properties : [])
    .filter((property) => property.type === "ObjectProperty")
    .filter(({ value }) => tokensOf(value).join() !== "false")
    .flatMap(({ key }) => tokensOf(key));
}

function titleOf(node: Node): string {
  if (node.type === "StringLiteral") return node.value;
  if (node.type === "TemplateLiteral") {
    return node.quasis.map(({ value }) => value.cooked).join("…");
  }
  return tokensOf(node).join(".");
}

export function namesTestFunction([name, ...modifiers]: string[]): boolean {
  return (TEST.test(name) || GROUP.test(name)) &&
    modifiers.every((word) => MODIFIERS.includes(word));
}

/** The test or group that a call declares; null if it declares none. */
export function readTestCall(call: Node, imports: Imports): TestCall | null {
  const chain = resolvedChain(call, imports);
  const args = chain.at(-1)!.args ?? [];
  const isWrapper = (arg: Node): boolean =>
    arg.type === "CallExpression" && arg.arguments.some(isFunction);
  const callback = args.find(isFunction) ?? args.slice(1).find(isWrapper);
  // `t.test(…)` declares a subtest, but `pattern.test(text)` does not.
  const links = chain[1]?.name === "test" && callback ? chain.slice(1) : chain;
  const [name, ...modifiers] = links.map((link) => link.name);
  if (!namesTestFunction([name, ...modifiers])) return null;
  const body = callback ??
    args.slice(1).find(({ type }) => type === "Identifier" || type === "CallExpression");
  if (!body && args[0]?.type !== "StringLiteral") return null;
  const marks = [...modifiers, ...optionsSet(args)];
  const [title] = args;
  return {
    kind: GROUP.test(name) || modifiers.includes("describe") ? "group" : "test",
    title: title === body ? "" : titleOf(title),
    body,
    skipped: name.startsWith("x") || marks.some((mark) => SKIPS.includes(mark)),
    only: name.startsWith("f") || marks.includes("only"),
    table: links.find((link) => link.name === "each" || link.name === "for")?.args ?? [],
  };
}
