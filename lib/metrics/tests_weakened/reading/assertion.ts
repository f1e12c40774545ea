import type { Node } from "@babel/types";
import { fieldsOf, snapshotTokens } from "./fields.ts";
import { type Imports, type Parts, partsOf } from "./parts.ts";
import { plainForm } from "./plain_form.ts";
import { type Comparison, STRENGTH, strengthOf } from "./strength.ts";
import { type Bindings, isValueToken, tokensOf, unwrap } from "./syntax.ts";

export interface ParsedAssertion extends Comparison {
  strength: number;
  /** It compares something with itself. */
  circular: boolean;
}

function expectedTokens({ matcher, expected, implied }: Parts, bindings: Bindings): string[] {
  if (implied) return [implied];
  return expected.flatMap((node) =>
    matcher === "toMatchInlineSnapshot" ? snapshotTokens(node) : tokensOf(node, bindings)
  );
}

/** Reads vitest, jest, chai, supertest and node:assert. Null if the node asserts nothing. */
export function readAssertion(
  node: Node,
  scope: { imports: Imports; bindings: Bindings },
): ParsedAssertion | null {
  const written = partsOf(node, scope.imports);
  if (written === null) return null;
  const parts = plainForm(written);
  const { matcher, negated = false, coerces = false, property = [] } = parts;
  let subject = [...parts.subject ? tokensOf(parts.subject, scope.bindings) : [], ...property];
  let expected = expectedTokens(parts, scope.bindings);
  // `expect([400, 409]).toContain(status)` is about the status.
  if (subject.every(isValueToken)) [subject, expected] = [expected, subject];
  const check = { matcher, negated, coerces, subject, expected, fields: fieldsOf(parts.expected) };
  const circular = subject.join() === expected.join();
  // Two calls can differ, so comparing them does test something: that the result is stable.
  const isCall = parts.subject !== undefined && unwrap(parts.subject).type === "CallExpression";
  const vacuous = subject.every(isValueToken) || (circular && !isCall);
  return { ...check, circular, strength: vacuous ? STRENGTH.vacuous : strengthOf(check) };
}
