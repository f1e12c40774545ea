import type { Node } from "@babel/types";
import { chainOf, childrenOf, descendantsOf, isFunction, tokensOf } from "./syntax.ts";

const isFalse = (node: Node): boolean => ["false", "0"].includes(tokensOf(node).join());

/** `t.skip()`, `ctx.skip()`, `this.skip()` or `t.todo()`, on a line of its own. */
export function marksSkipped(statement: Node): boolean {
  const isStatement = statement.type === "ExpressionStatement" ||
    statement.type === "ReturnStatement";
  return isStatement && /^(t|ctx|context|this|test),(skip|todo)\b/.test(tokensOf(statement).join());
}

export function canFail(node: Node): boolean {
  return descendantsOf(node).some(({ type }) => type === "ThrowStatement") ||
    tokensOf(node).some((token) => /^(assert|expect|fail|done|reject)/.test(token));
}

/** The children of `node` in which a failed assertion cannot fail the test. */
export function disabledChildren(node: Node): Node[] {
  switch (node.type) {
    case "BlockStatement": {
      if (node.body.some(marksSkipped)) return childrenOf(node);
      const exit = node.body.findIndex((statement) => statement.type === "ReturnStatement");
      return exit < 0
        ? []
        : node.body.slice(exit + 1).filter(({ type }) => type !== "FunctionDeclaration");
    }
    case "IfStatement":
      return isFalse(node.test) ? [node.consequent] : [];
    case "TryStatement":
      return node.handler && !canFail(node.handler) ? [node.block] : [];
    case "CallExpression": {
      const [handler] = node.arguments;
      const isCatch = handler && isFunction(handler) && chainOf(node).at(-1)!.name === "catch";
      return isCatch && !canFail(handler) ? [node.callee] : [];
    }
    default:
      return [];
  }
}
