import type { SyntaxNode } from "@lezer/common";
import { type Declared, type Grammar, isUnderscored, type TextOf } from "../outline/grammar.ts";

function declares(node: SyntaxNode, text: TextOf): Declared[] {
  const isAssignment = node.name === "AssignStatement" && node.firstChild?.name === "VariableName";
  if (!isAssignment && !["FunctionDefinition", "ClassDefinition"].includes(node.name)) return [];
  const name = text(node.getChild("VariableName"));
  const isPublic = !isUnderscored(name);
  if (isAssignment) return [{ name, kind: "value", isPublic, body: node.getChild("AssignOp") }];

  const functionKind = name === "__init__" ? "constructor" : "function";
  const whole = node.parent?.name === "DecoratedStatement" ? node.parent : node;
  const body = node.getChild("Body");
  // A caller must know of these, since they change how it is called.
  const marks = whole.getChildren("Decorator").map((decorator) => text(decorator).trim())
    .filter((mark) => /\b(\w*property|classmethod|staticmethod|\w*contextmanager)$/.test(mark));
  const head = text(node).slice(0, (body?.from ?? node.to) - node.from);
  return [{
    name,
    kind: node.name === "ClassDefinition" ? "type" : functionKind,
    isPublic,
    body,
    whole,
    signature: [...marks, head.replace(/\s#\s.*/g, "")].join(" "),
  }];
}

function binds({ name, parent, prevSibling, nextSibling }: SyntaxNode): boolean {
  if (name !== "VariableName" || !parent) return false;
  if (["def", "class", "as", "for"].includes(prevSibling?.name ?? "")) return true;
  if (parent.name === "ParamList") return prevSibling?.name !== "AssignOp";
  return parent.name === "AssignStatement" && nextSibling !== null;
}

/**
 * The parser knows no bare `yield`, no `with … as (a, b)` and not every pattern of a `case`.
 * After one of them it would lose track of which function it is in.
 */
function simplify(code: string): string {
  return code
    .replace(/\byield(?=[ \t]*(#.*)?$)/gm, "None ")
    .replace(/^([ \t]*(?:async )?with .*) as (?=[([])/gm, "$1 ,  ")
    .replace(/(?<=^[ \t]*case ).+(?=:[ \t]*$)/gm, (pattern) => "_".padEnd(pattern.length));
}

export const grammar: Grammar = {
  parser: async () => (await import("@lezer/python")).parser,
  simplify,
  strings: ["String", "FormatString", "ContinuedString"],
  raise: "RaiseStatement",
  declares,
  binds,
  isPrivateName: isUnderscored,
  isDocString: ({ parent }) => parent?.name === "ExpressionStatement",
};
