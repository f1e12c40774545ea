import type { Node } from "@babel/types";
import { type Import, importsIn, meaningOf, sourcesIn, stemOf } from "./imports.ts";
import type { Imports } from "./parts.ts";
import { childrenOf, descendantsOf, parseScript, tokensOf, unwrap } from "./syntax.ts";
import { readTestCall } from "./test_call.ts";

export interface TestModule {
  path: string;
  text: string;
  program: Node;
  imports: Imports;
  /** Where each imported name comes from. */
  origins: Map<string, Import>;
  /** The stems of the modules that it loads. */
  loads: string[];
  /** Functions and constants declared outside any test. */
  declared: Map<string, Node>;
}

export interface Declaration {
  node: Node;
  module: TestModule;
}

function declaredBy(node: Node): [string, Node][] {
  if (node.type === "FunctionDeclaration" && node.id) return [[node.id.name, node]];
  if (node.type === "ExportDefaultDeclaration") return [["default", node.declaration]];
  if (node.type === "AssignmentExpression") {
    const exported = /^(?:module,)?exports(?:,(\w+))?$/.exec(tokensOf(node.left).join());
    return exported && node.right.type !== "Identifier"
      ? [[exported[1] ?? "default", node.right]]
      : [];
  }
  const isConstant = node.type === "VariableDeclarator" && node.id.type === "Identifier";
  return isConstant && node.init ? [[tokensOf(node.id)[0], unwrap(node.init)]] : [];
}

export function declarationsIn(node: Node, imports: Imports): [string, Node][] {
  if (node.type === "CallExpression" && readTestCall(node, imports)?.kind === "test") return [];
  return [
    ...childrenOf(node).flatMap((child) => declarationsIn(child, imports)),
    ...declaredBy(node),
  ];
}

/** Null if the file does not parse. */
export async function readModule(path: string, text: string): Promise<TestModule | null> {
  const program = await parseScript(path, text);
  if (program === null) return null;
  const found = descendantsOf(program).flatMap(importsIn);
  const imports = new Map(found.map((entry) => [entry.local, meaningOf(entry)]));
  const origins = new Map(found.map((entry) => [entry.local, entry]));
  const loads = sourcesIn(text).map(stemOf);
  return {
    path,
    text,
    program,
    imports,
    origins,
    loads,
    declared: new Map(declarationsIn(program, imports)),
  };
}

/** The first of `names` that the module declares, or passes on from one that it loads. */
function exportOf(source: string, names: string[], all: readonly TestModule[]): Declaration | null {
  const stem = stemOf(source);
  const homes = all.filter(({ path }) => stemOf(path) === stem);
  const further = all.filter(({ path }) => homes.some(({ loads }) => loads.includes(stemOf(path))));
  for (const module of [...homes, ...further]) {
    const name = names.find((candidate) => module.declared.has(candidate));
    if (name) return { node: module.declared.get(name)!, module };
  }
  return null;
}

/** The declaration of `name`: in `module`, or in the test code that it is imported from. */
export function lookUp(
  name: string,
  module: TestModule,
  all: readonly TestModule[],
): Declaration | null {
  const origin = module.origins.get(name);
  if (origin) return exportOf(origin.source, origin.name ? [origin.name] : [name, "default"], all);
  return module.declared.has(name) ? { node: module.declared.get(name)!, module } : null;
}

/** What `owner.member` stands for, where the owner is a whole module or an object. */
export function lookUpMember(
  [owner, member]: string[],
  { module, modules }: { module: TestModule; modules: readonly TestModule[] },
): Declaration | null {
  const origin = module.origins.get(owner);
  const exported = origin?.name === null ? exportOf(origin.source, [member], modules) : null;
  if (exported) return exported;
  const object = lookUp(owner, module, modules);
  if (object?.node.type !== "ObjectExpression") return null;
  const property = object.node.properties.find((entry) =>
    "key" in entry && tokensOf(entry.key).join() === member
  );
  if (property?.type !== "ObjectProperty") return property ? { ...object, node: property } : null;
  const { value } = property;
  return value.type === "Identifier"
    ? lookUp(value.name, object.module, modules)
    : { ...object, node: value };
}
