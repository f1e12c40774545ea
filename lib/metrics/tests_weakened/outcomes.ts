import {
  equivalent,
  identical,
  looser,
  sameExpectation,
  sameSubject,
} from "./compare_assertions.ts";
import { foldedInto } from "./folded_tests.ts";
import type { Matches } from "./match_tests.ts";
import {
  absorbs,
  isSpelledOut,
  merges,
  narrows,
  pinsDown,
  runsItFromTable,
} from "./merged_assertions.ts";
import { STRENGTH } from "./reading/strength.ts";
import type { Assertion, Suite, TestCase } from "./reading/test_case.ts";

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
