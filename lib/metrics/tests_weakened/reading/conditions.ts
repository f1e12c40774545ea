import type { Node } from "@babel/types";
import type { ParsedAssertion } from "./assertion.ts";
import { canFail, marksSkipped } from "./disabling.ts";
import { isValueToken, tokensOf } from "./syntax.ts";

/** When an assertion runs: always, in the cases that it is meant for, or only perhaps. */
export type Execution = "always" | "by case" | "maybe";

interface Known {
  execution: Execution;
  /** The parameters of the helper, and the names that hold a table's row. */
  given: readonly string[];
  /** What the test has asserted so far. */
  asserted: readonly ParsedAssertion[];
}

interface Condition {
  test: Node;
  /** What runs instead. */
  otherwise: Node | null | undefined;
}

function leaves(branch: Node): boolean {
  if (branch.type === "BlockStatement") return branch.body.some(leaves);
  return branch.type === "ReturnStatement" || branch.type === "ContinueStatement" ||
    marksSkipped(branch);
}

function conditionsOn(child: Node, parent: Node): Condition[] {
  switch (parent.type) {
    case "BlockStatement":
      return parent.body.slice(0, parent.body.findIndex((statement) => statement === child))
        .flatMap((earlier) =>
          earlier.type === "IfStatement" && leaves(earlier.consequent)
            ? [{ test: earlier.test, otherwise: earlier.consequent }]
            : []
        );
    case "IfStatement":
    case "ConditionalExpression": {
      const otherwise = child === parent.consequent ? parent.alternate : parent.consequent;
      return child === parent.test ? [] : [{ test: parent.test, otherwise }];
    }
    case "LogicalExpression":
      return child === parent.right ? [{ test: parent.left, otherwise: null }] : [];
    default:
      return [];
  }
}

/**
 * A condition hides no failure if its other branch can fail too, if it depends on a table's row or
 * a helper's argument, or if it repeats what was just asserted.
 */
function isHarmless({ test, otherwise }: Condition, { given, asserted }: Known): boolean {
  if (otherwise && canFail(otherwise)) return true;
  const names = tokensOf(test).filter((token) =>
    /^[\w$]/.test(token) && !isValueToken(token) &&
    !/^(typeof|instanceof|in|is[A-Z]\w*)$/.test(token)
  );
  const wasAsserted = ({ subject, expected }: ParsedAssertion): boolean =>
    names.length > 0 && names.every((name) => subject.includes(name) || expected.includes(name));
  return names.some((name) => given.includes(name)) || asserted.some(wasAsserted);
}

export function executionOf(place: { child: Node; parent: Node }, known: Known): Execution {
  const conditions = conditionsOn(place.child, place.parent);
  if (conditions.length === 0 || known.execution === "maybe") return known.execution;
  return conditions.every((condition) => isHarmless(condition, known)) ? "by case" : "maybe";
}

/** The names that a block computes from those that are given. */
export function derivedIn(block: Node, given: readonly string[]): string[] {
  if (block.type !== "BlockStatement") return [];
  const derived: string[] = [];
  const isKnown = (token: string): boolean => given.includes(token) || derived.includes(token);
  for (const statement of block.body) {
    if (statement.type !== "VariableDeclaration") continue;
    for (const { id, init } of statement.declarations) {
      if (init && tokensOf(init).some(isKnown)) derived.push(...tokensOf(id));
    }
  }
  return derived;
}
