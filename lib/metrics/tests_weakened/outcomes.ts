import {
  equivalent,
  holdsAll,
  identical,
  looser,
  sameExpectation,
  sameSubject,
  startsWith,
} from "./compare_assertions.ts";
import type { Matches } from "./match_tests.ts";
import { CALL_COUNT } from "./reading/plain_form.ts";
import { STRENGTH, THROWS } from "./reading/strength.ts";
import { isValueToken } from "./reading/syntax.ts";
import type { Assertion, Suite, TestCase } from "./reading/test_case.ts";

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
function foldedInto(test: TestCase, { successors, areRelated }: Matches): TestCase[] {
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

const keysOf = ({ fields }: Assertion): string[] => fields.flatMap(({ path }) => path.slice(1));

function runsItFromTable(old: Assertion, next: Assertion): boolean {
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
function absorbs(old: Assertion, next: Assertion): boolean {
  return runsItFromTable(old, next) || comparesItsObject(old, next);
}

/** `next` checks what `old` checked, and more. */
function merges(old: Assertion, next: Assertion): boolean {
  return comparesItsObject(old, next) || countsItsCall(old, next) || catchesItsError(old, next);
}

/** `next` checks a whole value, of which `old` checked only a bound, a part or the length. */
function pinsDown(old: Assertion, next: Assertion): boolean {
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
function isSpelledOut(old: Assertion, later: readonly Assertion[]): boolean {
  const parts = later.filter(({ subject }) =>
    subject.length > old.subject.length && startsWith(subject, old.subject)
  );
  const values = old.expected.filter(isValueToken);
  return keysOf(old).length > 0 && values.length > 0 &&
    holdsAll(parts.flatMap(({ expected }) => expected), values);
}

/** `next` checks one field of what `old` compared whole, and `later` leaves out some field. */
function narrows(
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

/** What became of an earlier assertion. One with no outcome was removed. */
export interface AssertionOutcome {
  kind: "kept" | "skipped" | "loosened" | "changed";
  /** The later assertion that took its place. */
  by: Assertion;
}

/** One way in which a later assertion can account for an earlier one. */
interface Explanation {
  kind: AssertionOutcome["kind"];
  /** The later assertions to look at, for an assertion of this earlier test. */
  among(test: TestCase): Assertion[];
  when(old: Assertion, next: Assertion, test: TestCase): boolean;
  /** The later assertion can explain any number of earlier ones. */
  shared?: boolean;
}

/** It runs, and can fail. */
export function isEffective(assertion: Assertion): boolean {
  return !assertion.disabled && assertion.strength > STRENGTH.vacuous;
}

function stopsRunning(old: Assertion, next: Assertion): boolean {
  return next.disabled || (old.execution === "always" && next.execution === "maybe");
}

/** The most certain come first. `used` holds the later assertions that are taken. */
function explanations(after: Suite, matches: Matches, used: ReadonlySet<Assertion>): Explanation[] {
  const isFree = (assertion: Assertion): boolean => !used.has(assertion);
  const ofSuccessor = (test: TestCase): Assertion[] =>
    matches.successors.get(test)?.assertions ?? [];
  const related = (test: TestCase): Assertion[] => [
    ...ofSuccessor(test),
    ...after.tests.filter((other) => matches.areRelated(test, other)).flatMap((other) =>
      other.assertions
    ),
  ];
  const own = (test: TestCase): Assertion[] => ofSuccessor(test).filter(isFree);
  const nearby = (test: TestCase): Assertion[] => related(test).filter(isFree);
  const added = (test: TestCase): Assertion[] =>
    ofSuccessor(test).filter((next) =>
      !test.assertions.some((old) => old.matcher === next.matcher && equivalent(old, next))
    );
  const folded = (test: TestCase): Assertion[] =>
    foldedInto(test, matches).flatMap(({ assertions }) => assertions);
  const asStrict = (old: Assertion, next: Assertion): boolean =>
    sameSubject(old, next) && !looser(old, next);
  const onlyLooser: Explanation["when"] = (old, next, test) =>
    sameSubject(old, next) && looser(old, next) && next.table === null &&
    !own(test).some((other) => isEffective(other) && asStrict(old, other));
  const narrowed: Explanation["when"] = (old, next, test) =>
    narrows({ old, next }, related(test).filter(isEffective)) &&
    !own(test).some(({ fields }) => fields.length > 1);
  return [
    { kind: "kept", among: own, when: identical },
    { kind: "kept", among: own, when: equivalent },
    { kind: "skipped", among: own, when: identical },
    {
      kind: "kept",
      among: added,
      when: (old, _, test) => isSpelledOut(old, added(test).filter(isEffective)),
      shared: true,
    },
    { kind: "loosened", among: own, when: onlyLooser },
    { kind: "kept", among: nearby, when: absorbs, shared: true },
    { kind: "kept", among: added, when: merges, shared: true },
    { kind: "kept", among: folded, when: runsItFromTable, shared: true },
    { kind: "kept", among: own, when: sameExpectation },
    { kind: "kept", among: nearby, when: equivalent },
    { kind: "changed", among: own, when: asStrict },
    { kind: "changed", among: added, when: pinsDown, shared: true },
    { kind: "loosened", among: own, when: narrowed },
    { kind: "changed", among: own, when: (old, next) => !looser(old, next) },
    { kind: "loosened", among: own, when: () => true },
    { kind: "skipped", among: own, when: () => true },
  ];
}

export function outcomesOf(
  before: Suite,
  after: Suite,
  matches: Matches,
): Map<Assertion, AssertionOutcome> {
  const outcomes = new Map<Assertion, AssertionOutcome>();
  const used = new Set<Assertion>();
  for (const { kind, among, when, shared } of explanations(after, matches, used)) {
    for (const test of before.tests) {
      const unexplained = test.assertions.filter((old) => isEffective(old) && !outcomes.has(old));
      for (const old of unexplained) {
        const by = among(test).find((next) =>
          stopsRunning(old, next) === (kind === "skipped") && when(old, next, test)
        );
        if (!by) continue;
        outcomes.set(old, { kind, by });
        if (!shared) used.add(by);
      }
    }
  }
  return outcomes;
}
