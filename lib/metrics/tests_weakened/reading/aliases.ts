import type { Node } from "@babel/types";
import { resolvedChain } from "./parts.ts";
import { chainOf } from "./syntax.ts";
import { namesTestFunction } from "./test_call.ts";
import { declarationsIn, lookUp, type TestModule } from "./test_module.ts";

const LONGEST_ALIAS_CHAIN = 4;

/**
 * `["describe", "skip"]` for `describe.skip`, and `["test"]` for `test.extend(…)`.
 * Null if the node is no test function.
 */
function testFunctionIn(
  node: Node,
  around: { module: TestModule; all: TestModule[]; depth: number },
): string[] | null {
  if (node.type === "ConditionalExpression") {
    // Of `ci ? it : it.skip`, the branch with more modifiers counts.
    const branches = [node.consequent, node.alternate]
      .map((branch) => testFunctionIn(branch, around) ?? []);
    const [longest] = branches.sort((a, b) => b.length - a.length);
    return longest.length > 0 ? longest : null;
  }
  const { module, all, depth } = around;
  const [first, ...rest] = chainOf(node);
  const declared = depth < LONGEST_ALIAS_CHAIN ? lookUp(first.name, module, all) : null;
  const root = declared &&
    testFunctionIn(declared.node, { module: declared.module, all, depth: depth + 1 });
  const links = root
    ? [...root.map((name) => ({ name, args: null })), ...rest]
    : resolvedChain(node, module.imports);
  const isCalled = first.args !== null ||
    links.some(({ name, args }) => args && !/^(extend|skipIf|runIf)$/.test(name));
  const names = links.map(({ name }) => name).filter((name) => name !== "extend");
  return !isCalled && namesTestFunction(names) ? names : null;
}

/** Adds to each module the names under which it uses `test` and `describe`. */
export function withAliases(all: TestModule[]): TestModule[] {
  return all.map((module) => {
    const aliases = [...module.origins.keys(), ...module.declared.keys()].flatMap(
      (name): [string, string[]][] => {
        const declared = lookUp(name, module, all);
        const meaning = declared &&
          testFunctionIn(declared.node, { module: declared.module, all, depth: 0 });
        return meaning ? [[name, meaning]] : [];
      },
    );
    if (aliases.length === 0) return module;
    const imports = new Map([...module.imports, ...aliases]);
    return { ...module, imports, declared: new Map(declarationsIn(module.program, imports)) };
  });
}
