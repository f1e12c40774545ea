import type { Node } from "@babel/types";
import type { Reading } from "./assertion.ts";
import { canFail, marksSkipped } from "./disabling.ts";
import { isValueToken, tokensOf } from "./syntax.ts";

/** Whether an assertion is reached: always, in the cases that it is for, or only if some condition allows. */
export type Reach = "always" | "by case" | "maybe";

interface Known {
  reach: Reach;
  /** The parameters of the helper, and the names that hold a table's row. */
  given: readonly string[];
  /** What the test has asserted so far. */
  asserted: readonly Reading[];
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

/** It picks between checks, follows a row or an argument, or narrows a type that was just asserted. */
function isHarmless({ test, otherwise }: Condition, { given, asserted }: Known): boolean {
  if (otherwise && canFail(otherwise)) return true;
  const names = tokensOf(test).filter((token) =>
    /^[\w$]/.test(token) && !isValueToken(token) &&
    !/^(typeof|instanceof|in|is[A-Z]\w*)$/.test(token)
  );
  const wasAsserted = ({ subject, expected }: Reading): boolean =>
    names.length > 0 && names.every((name) => subject.includes(name) || expected.includes(name));
  return names.some((name) => given.includes(name)) || asserted.some(wasAsserted);
}

export function reachOf(place: { child: Node; parent: Node }, known: Known): Reach {
  const conditions = conditionsOn(place.child, place.parent);
  if (conditions.length === 0 || known.reach === "maybe") return known.reach;
  return conditions.every((condition) => isHarmless(condition, known)) ? "by case" : "maybe";
}

/** The names that a block computes from those that are given. */
export function derivedIn(block: Node, given: readonly string[]): string[] {
  if (block.type !== "BlockStatement") return [];
  const declarators = block.body.flatMap((node) =>
    node.type === "VariableDeclaration" ? node.declarations : []
  );
  return declarators.reduce((names: string[], { id, init }) => {
    const isDerived = init &&
      tokensOf(init).some((token) => given.includes(token) || names.includes(token));
    return isDerived ? [...names, ...tokensOf(id)] : names;
  }, []);
}
