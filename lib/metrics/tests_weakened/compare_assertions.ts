import { slackOf, STRENGTH } from "./reading/strength.ts";
import type { Assertion } from "./reading/test_case.ts";

const same = (a: readonly string[], b: readonly string[]): boolean => a.join("\n") === b.join("\n");

export function holdsAll(whole: readonly string[], part: readonly string[]): boolean {
  return part.every((token) => whole.includes(token));
}

export function startsWith(whole: readonly string[], start: readonly string[]): boolean {
  return same(whole.slice(0, start.length), start);
}

export function sameSubject(old: Assertion, next: Assertion): boolean {
  return same(old.subject, next.subject);
}

/** `next` expects the same, at least as strictly. Its subject may differ. */
export function sameExpectation(old: Assertion, next: Assertion): boolean {
  return same(old.expected, next.expected) && old.negated === next.negated &&
    next.strength >= old.strength;
}

export function identical(old: Assertion, next: Assertion): boolean {
  return sameSubject(old, next) && sameExpectation(old, next);
}

/** The same check on the same property, as it reads after a move to another test. */
export function equivalent(old: Assertion, next: Assertion): boolean {
  return sameExpectation(old, next) && old.subject.at(-1) === next.subject.at(-1);
}

/** A field that had a value now takes any of a kind. A new field that does so loses nothing. */
function opensField(old: Assertion, next: Assertion): boolean {
  const pinned = ({ fields }: Assertion): string[][] =>
    fields.flatMap(({ open, path }) => open ? [] : [path]);
  const isPart = (path: string[]): boolean => path.length > 1 || next.fields.length > 1;
  return pinned(next).length < pinned(old).length &&
    next.fields.some(({ open, path }) =>
      open && isPart(path) && pinned(old).some((was) => startsWith(was, path))
    );
}

export function looser(old: Assertion, next: Assertion): boolean {
  if (next.circular && !old.circular) return true;
  if (next.strength <= old.strength && opensField(old, next)) return true;
  if (next.strength !== old.strength) return next.strength < old.strength;
  if (old.matcher !== next.matcher || !sameSubject(old, next)) return false;
  const slackBefore = slackOf(old);
  const slackAfter = slackOf(next);
  if (slackBefore !== null && slackAfter !== null) return slackAfter > slackBefore;
  const [fewer, more] = /^(toContain|includes|toBeOneOf|oneOf)$/.test(old.matcher)
    ? [old, next]
    : [next, old];
  // A longer list of allowed values, or a partial match on fewer properties.
  return old.strength === STRENGTH.partial && fewer.expected.length < more.expected.length &&
    holdsAll(more.expected, fewer.expected);
}
