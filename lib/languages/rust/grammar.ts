import type { SyntaxNode } from "@lezer/common";
import type { Declared, Grammar, TextOf } from "../outline/grammar.ts";

/** For each item: its kind, the node of its name, and the node at which its signature stops. */
const ITEMS: Record<string, [kind: Declared["kind"], name: string, body?: string]> = {
  FunctionItem: ["function", "BoundIdentifier", "Block"],
  StructItem: ["type", "TypeIdentifier", "FieldDeclarationList"],
  EnumItem: ["type", "TypeIdentifier", "EnumVariantList"],
  TraitItem: ["type", "TypeIdentifier", "DeclarationList"],
  TypeItem: ["value", "TypeIdentifier"],
  ConstItem: ["value", "BoundIdentifier", "="],
  StaticItem: ["value", "BoundIdentifier", "="],
  FieldDeclaration: ["value", "FieldIdentifier"],
  EnumVariant: ["value", "Identifier"],
  MacroDefinition: ["function", "Identifier", "{"],
};

function withAttributes(node: SyntaxNode): SyntaxNode {
  return node.parent?.name === "AttributeItem" ? node.parent : node;
}

function attributesOf(node: SyntaxNode, text: TextOf): string[] {
  return withAttributes(node).getChildren("Attribute").map(text);
}

/** Variants and the items of a trait have no `pub` of their own. */
function isPublic(node: SyntaxNode, text: TextOf): boolean {
  const holder = withAttributes(node).parent?.parent;
  if (node.name === "EnumVariant" || holder?.name === "TraitItem") return true;
  if (holder?.name === "ImplItem" && holder.getChild("for")) return true;
  if (node.name === "MacroDefinition") return attributesOf(node, text).includes("#[macro_export]");
  return text(node.getChild("Vis")) === "pub";
}

/** An `impl` block goes by the name of its type, so that its functions are that type's members. */
function declaredImpl(node: SyntaxNode, text: TextOf): Declared {
  const body = node.getChild("DeclarationList");
  const type = (node.getChild("WhereClause") ?? body)?.prevSibling;
  const name = /(\w+)\s*(?:<|$)/.exec(text(type))?.[1] ?? "";
  return { name, kind: "type", isPublic: true, body };
}

function declares(node: SyntaxNode, text: TextOf): Declared[] {
  if (node.name === "ImplItem") return [declaredImpl(node, text)];
  if (!Object.hasOwn(ITEMS, node.name)) return [];
  const [kind, nameNode, bodyNode] = ITEMS[node.name];
  const body = bodyNode ? node.getChild(bodyNode) : null;
  const derives = attributesOf(node, text).filter((mark) => mark.startsWith("#[derive"));
  const head = text(node).slice(0, (body?.from ?? node.to) - node.from);
  return [{
    name: text(node.getChild(nameNode)),
    kind,
    isPublic: isPublic(node, text),
    body,
    whole: withAttributes(node),
    signature: [...derives, head].join(" "),
  }];
}

/** The parser also marks what a `use` takes, and a bare variant in a pattern, as bound. */
function binds({ name, parent }: SyntaxNode): boolean {
  const holder = parent?.name ?? "";
  if (name === "BoundIdentifier") return !/^Use|^MatchArm$/.test(holder);
  return name === "FieldIdentifier" && holder === "FieldDeclaration";
}

export const grammar: Grammar = {
  parser: async () => (await import("@lezer/rust")).parser,
  strings: ["String", "RawString"],
  isCompiled: true,
  declares,
  binds,
  holdsTests: (node, text) =>
    node.name === "AttributeItem" &&
    node.getChildren("Attribute").some((mark) => /^#\[(cfg\(test\)|test)\]$/.test(text(mark))),
};
