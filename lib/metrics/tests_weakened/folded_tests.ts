import type { Matches } from "./match_tests.ts";
import { isValueToken } from "./reading/syntax.ts";
import type { TestCase } from "./reading/test_case.ts";

const unquoted = (token: string): string => token.replace(/^"|"$/g, "");

/** A string may be put together from pieces, as `/${kind}/99` is. */
function spellsOut({ tokens }: TestCase, input: string): boolean {
  if (tokens.map(unquoted).includes(unquoted(input))) return true;
  const pieces = tokens.filter(isValueToken).map(unquoted).sort((a, b) => b.length - a.length);
  return input.startsWith('"') &&
    pieces.reduce((rest, piece) => rest.replaceAll(piece, ""), unquoted(input)) === "";
}

/**
 * The table-driven tests that `test` may have been folded into. Each was a similar test before,
 * and has since gained the inputs that only `test` had.
 */
export function foldedInto(test: TestCase, { successors, areRelated }: Matches): TestCase[] {
  const tookItIn = ([old, next]: [TestCase, TestCase]): boolean => {
    if (old === test || !next.assertions.some(({ table }) => table)) return false;
    if (old.tokens.join() === next.tokens.join()) return false;
    const isSimilar = areRelated(test, old) || areRelated(test, next) ||
      test.steps.join() === old.steps.join();
    return isSimilar &&
      test.inputs.every((input) => old.inputs.includes(input) || spellsOut(next, input));
  };
  return [...successors].filter(tookItIn).map(([, next]) => next);
}
