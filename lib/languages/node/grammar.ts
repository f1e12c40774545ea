import type { SyntaxNode } from "@lezer/common";
import { type Declared, type Grammar, isUnderscored, type TextOf } from "../outline/grammar.ts";

/** For each node: its kind, the node of its name, and the node at which its signature stops. */
const DECLARATIONS: Record<string, [kind: Declared["kind"], name: string, body?: string]> = {
  FunctionDeclaration: ["function", "VariableDefinition", "Block"],
  ClassDeclaration: ["type", "VariableDefinition", "ClassBody"],
  InterfaceDeclaration: ["type", "TypeDefinition", "ObjectType"],
  TypeAliasDeclaration: ["type", "TypeDefinition", "ObjectType"],
  EnumDeclaration: ["value", "TypeDefinition"],
  MethodDeclaration: ["function", "PropertyDefinition", "Block"],
  PropertyDeclaration: ["value", "PropertyDefinition", "Equals"],
  MethodType: ["value", "PropertyDefinition"],
  PropertyType: ["value", "PropertyDefinition"],
};

const FUNCTIONS = ["ArrowFunction", "FunctionExpression"];
const STRINGS = ["String", "TemplateString"];

/** `const name = …` or `exports.name = …`. The signature of a function goes up to its body. */
function assigned(node: SyntaxNode, name: string): Omit<Declared, "isPublic"> {
  const equals = node.getChild("Equals");
  const value = equals?.nextSibling;
  if (!value || !FUNCTIONS.includes(value.name)) return { name, kind: "value", body: equals };
  return { name, kind: "function", body: value.getChild("Arrow") ?? value.lastChild };
}

function declaredBy(node: SyntaxNode, text: TextOf): Omit<Declared, "isPublic"> | undefined {
  if (node.name === "VariableDeclaration") {
    return assigned(node, text(node.getChild("VariableDefinition")));
  }
  if (node.name === "AssignmentExpression" && node.parent?.parent?.name === "Script") {
    const name = text(node.firstChild?.getChild("PropertyName"));
    return name === "exports" ? undefined : assigned(node, name);
  }
  if (node.name === "Property" && node.getChild("Block")) {
    return { name: text(node.firstChild), kind: "function", body: node.getChild("Block") };
  }
  if (!Object.hasOwn(DECLARATIONS, node.name)) return undefined;
  const [kind, nameNode, bodyNode] = DECLARATIONS[node.name];
  const name = text(node.getChild(nameNode));
  const body = bodyNode ? node.getChild(bodyNode) : null;
  return { name, kind: name === "constructor" ? "constructor" : kind, body };
}

function isInFunction(node: SyntaxNode): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (FUNCTIONS.includes(outer.name)) return true;
  }
  return false;
}

/**
 * A value that is not exported counts as public too: a test that can use it has been given it
 * somehow. A type cannot be given.
 */
function declares(node: SyntaxNode, text: TextOf): Declared[] {
  const declared = declaredBy(node, text);
  if (!declared || isInFunction(node)) return [];
  const isHidden = ["private", "protected"].includes(text(node.getChild("Privacy")));
  const whole = node.parent?.name === "ExportDeclaration" ? node.parent : node;
  const isLocalType = /^(Interface|TypeAlias)Declaration$/.test(node.name) && whole === node;
  const isDefault = whole.getChild("default") !== null;
  const head = text(node).slice(0, (declared.body?.from ?? node.to) - node.from);
  return [{
    ...declared,
    isPublic: !isHidden && !isLocalType && !isUnderscored(declared.name),
    whole,
    signature: isDefault ? `export default ${head}` : head,
  }];
}

/** What an import or a destructuring takes was named elsewhere. */
function binds({ name, parent, prevSibling }: SyntaxNode): boolean {
  if (name !== "VariableDefinition" && name !== "TypeDefinition") return false;
  const isTaken = ["ImportGroup", "PatternProperty"].includes(parent?.name ?? "");
  return !isTaken || prevSibling !== null && ["as", ":"].includes(prevSibling.name);
}

/** A call with a string and then a function, as `it("…", () => {})` is. */
function titleOf(node: SyntaxNode, text: TextOf): string | undefined {
  const args = node.name === "CallExpression" ? node.getChild("ArgList") : null;
  const first = args?.firstChild?.nextSibling;
  if (!args || !first || !STRINGS.includes(first.name)) return undefined;
  // `vi.mock("fs", () => {})` and `child.on("exit", () => {})` have that shape too.
  const callee = text(node.firstChild);
  if (callee.includes(".") && !/\b(it|test|describe|suite|context|step)\b/.test(callee)) {
    return undefined;
  }
  return FUNCTIONS.some((name) => args.getChild(name)) ? text(first) : undefined;
}

export const grammar: Grammar = {
  async parser(path) {
    const { parser } = await import("@lezer/javascript");
    // In a `.ts` file, `<T>x` is a cast and no element.
    if (/\.[cm]?ts$/.test(path)) return parser.configure({ dialect: "ts" });
    return parser.configure({ dialect: path.endsWith(".tsx") ? "ts jsx" : "jsx" });
  },
  strings: [...STRINGS, "RegExp"],
  raise: "ThrowStatement",
  declares,
  binds,
  isPrivateName: isUnderscored,
  titleOf,
};
