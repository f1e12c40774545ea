import { holdsAll, startsWith } from "./compare_assertions.ts";
import { CALL_COUNT } from "./reading/plain_form.ts";
import { STRENGTH, THROWS } from "./reading/strength.ts";
import { isValueToken } from "./reading/syntax.ts";
import type { Assertion } from "./reading/test_case.ts";

const keysOf = ({ fields }: Assertion): string[] => fields.flatMap(({ path }) => path.slice(1));

export function runsItFromTable(old: Assertion, next: Assertion): boolean {
  if (next.table === null || next.strength < old.strength || old.negated !== next.negated) {
    return false;
  }
  const values = [...old.subject, ...old.expected].filter(isValueToken);
  if (values.length === 0) return old.matcher === next.matcher;
  return holdsAll([...next.table.tokens, ...next.subject, ...next.expected], values);
}

function comparesItsObject(old: Assertion, next: Assertion): boolean {
  if (old.expected.length === 0 || next.expected.length <= old.expected.length) return false;
  return old.subject.join() !== next.subject.join() && next.strength >= STRENGTH.partial &&
    !next.negated &&
    holdsAll(next.expected, old.expected) &&
    [...next.subject, ...next.expected].includes(old.subject.at(-1)!);
}

function countsItsCall(old: Assertion, next: Assertion): boolean {
  return next.matcher === "toHaveBeenCalledExactlyOnceWith" && !next.negated &&
    old.expected.join() === "1" &&
    old.subject.join() === [...next.subject, ...CALL_COUNT].join();
}

function catchesItsError(old: Assertion, next: Assertion): boolean {
  if (!THROWS.test(next.matcher) || THROWS.test(old.matcher) || next.negated || old.negated) {
    return false;
  }
  return old.expected.length > 0 && holdsAll([...next.expected, "Error"], old.expected);
}

/** `next` can do the work of several earlier assertions, of which `old` is one. */
export function absorbs(old: Assertion, next: Assertion): boolean {
  return runsItFromTable(old, next) || comparesItsObject(old, next);
}

/** `next` checks what `old` checked, and more. */
export function merges(old: Assertion, next: Assertion): boolean {
  return comparesItsObject(old, next) || countsItsCall(old, next) || catchesItsError(old, next);
}

/** `next` checks a whole value, of which `old` checked only a bound, a part or the length. */
export function pinsDown(old: Assertion, next: Assertion): boolean {
  if (next.negated || next.circular || next.strength < STRENGTH.coercing) return false;
  const isWithin = startsWith(old.subject, next.subject);
  if (next.matcher === "toMatchSnapshot") return isWithin;
  const keys = keysOf(next);
  const last = old.subject.at(-1)!;
  if (last === "length" && keys.includes("0")) {
    return isWithin || startsWith(next.subject, old.subject.slice(0, -1));
  }
  if (old.strength > STRENGTH.partial) return false;
  // A lone name is likely the variable that held what is now compared in place.
  return isWithin || keys.includes(last) || (keys.length > 0 && old.subject.length === 1);
}

/** The values that `old` expected of a whole object or list are now each expected of a part. */
export function isSpelledOut(old: Assertion, later: readonly Assertion[]): boolean {
  const parts = later.filter(({ subject }) =>
    subject.length > old.subject.length && startsWith(subject, old.subject)
  );
  const values = old.expected.filter(isValueToken);
  return keysOf(old).length > 0 && values.length > 0 &&
    holdsAll(parts.flatMap(({ expected }) => expected), values);
}

/** `next` checks one field of what `old` compared whole, and `later` leaves out some field. */
export function narrows(
  { old, next }: { old: Assertion; next: Assertion },
  later: readonly Assertion[],
): boolean {
  const keys = old.fields.flatMap(({ path }) => path.slice(1, 2)).filter((key) =>
    /^[a-z_$]/i.test(key)
  );
  const checked = later.flatMap(({ subject, expected }) => [...subject, ...expected]);
  return keys.includes(next.subject.at(-1)!) &&
    !holdsAll(checked.map((token) => token.replaceAll('"', "")), keys);
}
