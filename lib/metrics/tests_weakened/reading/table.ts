import type { Node } from "@babel/types";
import { type Bindings, lineOf, tokensOf, unwrap } from "./syntax.ts";
import { lookUp, type TestModule } from "./test_module.ts";

export interface Row {
  file: string;
  line: number;
  text: string;
  tokens: string[];
}

/** What `.each`, `forEach` or a `for…of` repeats a test or an assertion over. */
export interface Table {
  tokens: string[];
  /** Only those that are written out in an array. */
  rows: Row[];
}

interface TableScope {
  modules: readonly TestModule[];
  module: TestModule;
  bindings: Bindings;
  /** The table that is already being repeated over. */
  table: Table | null;
}

function rowsOf(wrapped: Node, { module, modules }: TableScope): Row[] {
  const written = unwrap(wrapped);
  const found = written.type === "Identifier"
    ? lookUp(written.name, module, modules)
    : { node: written, module };
  if (found?.node.type !== "ArrayExpression") return [];
  return found.node.elements.flatMap((row) => {
    if (row === null) return [];
    const text = found.module.text.slice(row.start!, row.end!).replace(/\s+/g, " ");
    return [{ file: found.module.path, line: lineOf(row), text, tokens: tokensOf(row) }];
  });
}

/** The tokens include those of any constant that it names, which often holds the rows. */
export function readTable(nodes: Node[], around: TableScope): Table {
  const tokens = nodes.flatMap((node) => tokensOf(node, around.bindings));
  const constants = tokens.flatMap((name) =>
    lookUp(name, around.module, around.modules)?.node ?? []
  );
  return {
    tokens: [
      ...around.table?.tokens ?? [],
      ...tokens,
      ...constants.flatMap((node) => tokensOf(node)),
    ],
    rows: [...around.table?.rows ?? [], ...nodes.flatMap((node) => rowsOf(node, around))],
  };
}
