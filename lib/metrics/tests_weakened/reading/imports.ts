import type { Node } from "@babel/types";
import { join } from "@std/path";
import type { Files } from "../../work/work.ts";
import { childrenOf, tokensOf } from "./syntax.ts";

export interface Import {
  local: string;
  /** Null for the module itself. */
  name: string | null;
  source: string;
}

export function importsIn(node: Node): Import[] {
  if (node.type === "ImportDeclaration") {
    return node.specifiers.map((specifier) => ({
      local: specifier.local.name,
      name: specifier.type === "ImportSpecifier" ? tokensOf(specifier.imported)[0] : null,
      source: node.source.value,
    }));
  }
  if (node.type !== "VariableDeclarator" || !node.init) return [];
  const [callee, quoted, member] = tokensOf(node.init);
  if (callee !== "require" || !quoted?.startsWith('"')) return [];
  const source = JSON.parse(quoted);
  if (node.id.type === "Identifier") return [{ local: node.id.name, name: member ?? null, source }];
  return childrenOf(node.id).map((pair) => tokensOf(pair)).map(([name, local]) => ({
    local,
    name,
    source,
  }));
}

export function meaningOf({ local, name, source }: Import): string[] {
  const assertModule = /^(?:node:)?(assert(?:\/strict)?)$/.exec(source)?.[1];
  return assertModule ? [...assertModule.split("/"), ...name ? [name] : []] : [name ?? local];
}

/** Every module that a script loads, as it is written. */
export function sourcesIn(text: string): string[] {
  const code = text.replace(/^\s*\/\/.*/gm, "");
  return Array.from(
    code.matchAll(/\b(?:from|import|require)[\s(]*["']([^"'\n]+)["']/g),
    ([, source]) => source,
  );
}

const bare = (path: string): string => path.replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, "");

/** What a file and an import of it have in common, whatever path aliases the project has. */
export function stemOf(path: string): string {
  return bare(path).split("/").at(-1)!;
}

/** Tells whether any of these files loads a path. */
export function importedBy(files: Files): (path: string) => boolean {
  const paths = new Set<string>();
  const stems = new Set<string>();
  for (const [path, text] of files) {
    for (const source of sourcesIn(text)) {
      if (source.startsWith(".")) paths.add(bare(join(path, "..", source)));
      else stems.add(stemOf(source));
    }
  }
  return (path) => paths.has(bare(path)) || stems.has(stemOf(path));
}
