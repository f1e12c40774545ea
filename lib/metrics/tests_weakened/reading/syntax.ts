import type { Node } from "@babel/types";

/** A helper's parameters, each with the tokens of the argument that it was called with. */
export type Bindings = ReadonlyMap<string, string[]>;

/** Null if it is not valid in its language. */
export async function parseScript(path: string, text: string): Promise<Node | null> {
  const { parse } = await import("@babel/parser");
  const typescript = /\.[cm]?tsx?$/.test(path) ? ["typescript" as const] : [];
  // In a .ts file, `<T>x` is a cast.
  const jsx = /\.[cm]?ts$/.test(path) ? [] : ["jsx" as const];
  try {
    return parse(text, {
      sourceType: "unambiguous",
      errorRecovery: true,
      attachComment: false,
      plugins: [...typescript, ...jsx, "decorators-legacy"],
    }).program;
  } catch {
    return null;
  }
}

const TYPE_KEYS = new Set(["typeAnnotation", "typeArguments", "typeParameters", "returnType"]);

export function childrenOf(node: Node): Node[] {
  return Object.entries(node).flatMap(([key, value]) => TYPE_KEYS.has(key) ? [] : value)
    .filter((value): value is Node => typeof value?.type === "string");
}

export function descendantsOf(node: Node): Node[] {
  return [node, ...childrenOf(node).flatMap(descendantsOf)];
}

/** Without the `await`, casts and `!` around it. */
export function unwrap(node: Node): Node {
  if (node.type === "AwaitExpression") return unwrap(node.argument);
  const wraps = node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression" ||
    node.type === "TSNonNullExpression";
  return wraps ? unwrap(node.expression) : node;
}

/** Its names, values and operators in order, which formatting, quotes and types do not change. */
export function tokensOf(node: Node, bindings?: Bindings): string[] {
  const inner = (): string[] => childrenOf(node).flatMap((child) => tokensOf(child, bindings));
  switch (node.type) {
    case "Identifier":
      return bindings?.get(node.name) ?? [node.name];
    case "MemberExpression":
    case "OptionalMemberExpression":
      return [
        ...tokensOf(node.object, bindings),
        ...tokensOf(node.property, node.computed ? bindings : undefined),
      ];
    case "StringLiteral":
    case "NumericLiteral":
    case "BooleanLiteral":
      return [JSON.stringify(node.value)];
    case "BigIntLiteral":
      return [`${node.value}n`];
    case "NullLiteral":
      return ["null"];
    case "ThisExpression":
      return ["this"];
    case "TemplateElement":
      return node.value.raw ? [JSON.stringify(node.value.cooked)] : [];
    case "RegExpLiteral":
      return [`/${node.pattern}/${node.flags}`];
    default:
      return "operator" in node ? [String(node.operator), ...inner()] : inner();
  }
}

export function isValueToken(token: string): boolean {
  return /^(["\d]|\/.|(true|false|null|undefined)$)/.test(token);
}

export interface Link {
  name: string;
  /** Null unless it is called. */
  args: Node[] | null;
}

/** `expect(a).not.toBe(b)` as three links. The first is unnamed unless it is an identifier. */
export function chainOf(wrapped: Node): Link[] {
  const node = unwrap(wrapped);
  const called = (callee: Node, args: Node[]): Link[] => {
    const links = chainOf(callee);
    const last = links.pop()!;
    return last.args
      ? [...links, last, { name: "()", args }]
      : [...links, { name: last.name, args }];
  };
  switch (node.type) {
    case "Identifier":
      return [{ name: node.name, args: null }];
    case "MemberExpression":
    case "OptionalMemberExpression":
      return [...chainOf(node.object), {
        name: tokensOf(node.property).join().replaceAll('"', ""),
        args: null,
      }];
    case "CallExpression":
    case "OptionalCallExpression":
      return called(node.callee, node.arguments);
    case "TaggedTemplateExpression":
      return called(node.tag, [node.quasi]);
    default:
      return [{ name: "", args: null }];
  }
}

export function isFunction(
  node: Node,
): node is Extract<Node, { params: unknown; async?: unknown; body: Node }> {
  return ["FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression", "ObjectMethod"]
    .includes(node.type);
}

export function parametersOf(node: Node): string[] {
  return isFunction(node) ? node.params.flatMap((param) => tokensOf(param)) : [];
}

/** The values and object keys that it spells out. */
export function inputsOf(node: Node): string[] {
  const keys = descendantsOf(node)
    .flatMap((inner) => inner.type === "ObjectExpression" ? inner.properties : [])
    .filter((property) => property.type === "ObjectProperty")
    .flatMap(({ computed, key }) => computed ? [] : tokensOf(key));
  return [...tokensOf(node).filter(isValueToken), ...keys];
}

export function lineOf(node: Node): number {
  return node.loc!.start.line;
}
