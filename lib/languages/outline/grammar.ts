import type { Parser, SyntaxNode } from "@lezer/common";

/** How to read one language's syntax tree. The parsers are Lezer's, which never give up on a file. */
export interface Grammar {
  /** Loaded when first needed. */
  parser(path: string): Promise<Parser>;
  /** Rewrites what the parser would stumble on. Every character must keep its place. */
  simplify?(code: string): string;
  /** The names of the nodes that are string literals. */
  strings: string[];
  /** The name of the node that raises an error, in a language that does so. */
  raise?: string;
  /** One unknown name in a test file stops every test that is built with it. */
  isCompiled?: boolean;
  /** What a node outside any function declares. */
  declares(node: SyntaxNode, text: TextOf): Declared[];
  /** Whether a name is being given its meaning here, as a parameter or a variable is. */
  binds(name: SyntaxNode): boolean;
  /** Whether a name is private by its spelling alone. */
  isPrivateName?(name: string): boolean;
  /** Whether a string documents code, as a comment does. */
  isDocString?(string: SyntaxNode): boolean;
  /** The title, if the node is a test or a group of tests that is not declared by name. */
  titleOf?(node: SyntaxNode, text: TextOf): string | undefined;
  /** Whether a node of a source file holds only tests. */
  holdsTests?(node: SyntaxNode, text: TextOf): boolean;
}

export type TextOf = (node: SyntaxNode | null | undefined) => string;

export interface Declared {
  name: string;
  /** A type has members, which are declarations too. What a function or a value holds is not. */
  kind: "function" | "constructor" | "type" | "value";
  isPublic: boolean;
  /** Where the signature stops and the body or the value starts; default: at the node's end. */
  body?: SyntaxNode | null;
  /** The node with its decorators, or its `export`; default: the node itself. */
  whole?: SyntaxNode | null;
  /** The type of a method that is declared outside it. */
  owner?: string;
  /** For a node that is no signature as it stands. */
  signature?: string;
}

/** A leading underscore, except in a name such as `__call__`. */
export function isUnderscored(name: string): boolean {
  return name.startsWith("_") && !/^__\w+__$/.test(name);
}

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** Some text, and where its node lies in the file. */
export interface Span {
  text: string;
  from: number;
  to: number;
}
