import type { SyntaxNode } from "@lezer/common";
import type { Declared, Grammar, TextOf } from "../outline/grammar.ts";

function named(name: string, rest: Omit<Declared, "name" | "isPublic">): Declared {
  return { name, isPublic: /^\p{Lu}/u.test(name), ...rest };
}

/** The `T` of `func (t *T[K]) Name()`. */
function receiverOf(method: SyntaxNode, text: TextOf): string | undefined {
  return /(\w+)(?:\[.*\])?\s*\)$/s.exec(text(method.getChild("Parameters")))?.[1];
}

function declaredType(node: SyntaxNode, text: TextOf): Declared {
  const body = node.lastChild?.getChild("StructBody") ?? node.lastChild?.getChild("InterfaceBody");
  const head = text(node).slice(0, (body?.from ?? node.to) - node.from);
  return named(text(node.firstChild), { kind: "type", body, signature: `type ${head}` });
}

function declaredValues(node: SyntaxNode, text: TextOf): Declared[] {
  const keyword = node.name === "ConstSpec" ? "const" : "var";
  const head = text(node).split("=")[0];
  return node.getChildren("DefName").map((name) =>
    named(text(name), {
      kind: "value",
      body: node.getChild("="),
      signature: `${keyword} ${head}`,
    })
  );
}

function declares(node: SyntaxNode, text: TextOf): Declared[] {
  const body = node.getChild("Block");
  switch (node.name) {
    case "FunctionDecl":
      return [named(text(node.getChild("DefName")), { kind: "function", body })];
    case "MethodDecl": {
      const owner = receiverOf(node, text);
      return [named(text(node.getChild("FieldName")), { kind: "function", body, owner })];
    }
    case "MethodElem":
    case "FieldDecl":
      return node.getChildren("FieldName").map((name) => named(text(name), { kind: "value" }));
    case "TypeSpec":
      return [declaredType(node, text)];
    case "ConstSpec":
    case "VarSpec":
      return declaredValues(node, text);
    default:
      return [];
  }
}

export const grammar: Grammar = {
  parser: async () => (await import("@lezer/go")).parser,
  strings: ["String"],
  isCompiled: true,
  declares,
  binds: ({ name, parent }) =>
    name === "DefName" ||
    (name === "FieldName" && ["FieldDecl", "MethodDecl"].includes(parent?.name ?? "")),
};
