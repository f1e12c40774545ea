import type { SyntaxNode } from "@lezer/common";
import { type Assertion, assertionAt } from "./assertions.ts";
import { childrenOf, type Declared, type Grammar, type Span, type TextOf } from "./grammar.ts";

export interface Declaration extends Span, Pick<Declared, "name" | "kind" | "isPublic"> {
  /** The type that it is a member of. */
  owner?: string;
  /** On one line, with no body. */
  signature: string;
  /** Where the signature ends. */
  bodyFrom: number;
}

export interface Name extends Span {
  /** It is given its meaning here. */
  isBound: boolean;
  /** It follows a dot or `::`, or names an argument, so no variable is meant. */
  isMember: boolean;
}

/** What a file declares, names and says. */
export interface Outline {
  declarations: Declaration[];
  /** The names outside comments and strings. */
  names: Name[];
  /** Without their quotes. */
  strings: Span[];
  /** With the doc strings. */
  comments: Span[];
  /** The error types that it raises. */
  raised: Span[];
  /** Tests and their groups that have a title in place of a name. */
  titled: (Span & { name: string })[];
  /** The parts of a source file that hold only tests. */
  inlineTests: Span[];
  assertions: Assertion[];
}

export function emptyOutline(): Outline {
  return {
    declarations: [],
    names: [],
    strings: [],
    comments: [],
    raised: [],
    titled: [],
    inlineTests: [],
    assertions: [],
  };
}

export function liesIn(inner: Span, outer: Pick<Span, "from" | "to">): boolean {
  return inner.from >= outer.from && inner.to <= outer.to;
}

/** The part of an outline that passes a test. */
export function partOf(outline: Outline, keep: (span: Span) => boolean): Outline {
  return {
    declarations: outline.declarations.filter(keep),
    names: outline.names.filter(keep),
    strings: outline.strings.filter(keep),
    comments: outline.comments.filter(keep),
    raised: outline.raised.filter(keep),
    titled: outline.titled.filter(keep),
    inlineTests: outline.inlineTests.filter(keep),
    assertions: outline.assertions.filter(keep),
  };
}

const NAME_NODE = /(Name|Identifier|Definition)$/;
const QUOTED = /^[a-z]*(#*)("""|'''|["'`/])(.*)\2\1[a-z]*$/is;

function unquoted(literal: string): string {
  return (QUOTED.exec(literal)?.[3] ?? literal).replace(/\\(["'])/g, "$1");
}

function onOneLine(signature: string): string {
  return signature.replace(/\s+/g, " ").replace(/\( /g, "(").replace(/,? \)/g, ")")
    .replace(/[\s:;,=]+$/, "");
}

/** `ValueError` of `raise errors.ValueError("…")`. A variable that is raised again is none. */
function raisedType(statement: string): string | undefined {
  return /^\w+\s+(?:new\s+)?(?:\w+\.)*(\p{Lu}\w*)/u.exec(statement)?.[1];
}

export async function parseOutline(
  grammar: Grammar,
  { path, code }: { path: string; code: string },
): Promise<Outline> {
  const outline = emptyOutline();
  const text: TextOf = (node) => node ? code.slice(node.from, node.to) : "";
  const span = ({ from, to: end }: SyntaxNode, last?: SyntaxNode): Span => {
    const to = last?.to ?? end;
    return { text: code.slice(from, to), from, to };
  };

  function declare(node: SyntaxNode, declared: Declared, type?: Declaration): Declaration {
    const bodyFrom = declared.body?.from ?? node.to;
    return {
      ...span(declared.whole ?? node),
      name: declared.name,
      kind: declared.kind,
      isPublic: declared.isPublic && type?.isPublic !== false,
      owner: declared.owner ?? type?.name,
      signature: onOneLine(declared.signature ?? code.slice(node.from, bodyFrom)),
      bodyFrom,
    };
  }

  function addString(node: SyntaxNode): void {
    // Python joins the strings that follow one another.
    const parts = childrenOf(node).filter(({ name }) => grammar.strings.includes(name));
    const whole = (parts.length > 0 ? parts : [node]).map((part) => unquoted(text(part))).join("");
    const list = grammar.isDocString?.(node) ? outline.comments : outline.strings;
    list.push({ ...span(node), text: whole });
  }

  function note(node: SyntaxNode): void {
    const { name, parent } = node;
    if (name.endsWith("Comment")) outline.comments.push(span(node));
    if (grammar.strings.includes(name) && !grammar.strings.includes(parent!.name)) addString(node);
    if (NAME_NODE.test(name) && !node.firstChild) {
      const isKeyword = parent?.name === "ArgList" && node.nextSibling?.name === "AssignOp";
      const isReached = code.endsWith(".", node.from) || code.endsWith("::", node.from);
      const isMember = isKeyword || isReached || /^(Property|Field)/.test(name);
      outline.names.push({ ...span(node), isBound: grammar.binds(node), isMember });
    }
    const type = name === grammar.raise && raisedType(text(node));
    if (type) outline.raised.push({ ...span(node), text: type });
    const title = grammar.titleOf?.(node, text);
    if (title) outline.titled.push({ ...span(node), name: unquoted(title) });
    if (grammar.holdsTests?.(node, text)) outline.inlineTests.push(span(node));
    const isInAssertion = node.from < (outline.assertions.at(-1)?.to ?? 0);
    const assertion = isInAssertion ? undefined : assertionAt(node, span);
    if (assertion) outline.assertions.push(assertion);
  }

  // A stack of our own, since a long chain of operators is a very deep tree.
  const { topNode } = (await grammar.parser(path)).parse(grammar.simplify?.(code) ?? code);
  const stack: { node: SyntaxNode; inside?: Declaration }[] = [{ node: topNode }];
  while (stack.length > 0) {
    const { node, inside } = stack.pop()!;
    note(node);
    const mayDeclare = !inside || inside.kind === "type";
    const found = (mayDeclare ? grammar.declares(node, text) : [])
      .filter(({ name }) => name !== "")
      .map((declared) => declare(node, declared, inside));
    outline.declarations.push(...found);
    for (const child of childrenOf(node).reverse()) {
      stack.push({ node: child, inside: found[0] ?? inside });
    }
  }
  return outline;
}
