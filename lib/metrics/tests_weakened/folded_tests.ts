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

/** The tests that a twin of `test` turned into, and that now have all that told the two apart. */
export function foldedInto(test: TestCase, { successors, areRelated }: Matches): TestCase[] {
  return [...successors].filter(([twin, next]) =>
    twin !== test && next.assertions.some(({ table }) => table) &&
    twin.tokens.join() !== next.tokens.join() &&
    (areRelated(test, twin) || areRelated(test, next) || test.steps.join() === twin.steps.join()) &&
    test.inputs.every((input) => twin.inputs.includes(input) || spellsOut(next, input))
  ).map(([, next]) => next);
}
