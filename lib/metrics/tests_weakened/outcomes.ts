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

/** An assertion that has none was removed. */
export interface Fate {
  kind: "kept" | "skipped" | "loosened" | "changed";
  by: Assertion;
}

interface Explanation {
  kind: Fate["kind"];
  among(test: TestCase): Assertion[];
  when(old: Assertion, next: Assertion, test: TestCase): boolean;
  /** The later assertion can explain any number of earlier ones. */
  shared?: boolean;
}

export function counts(assertion: Assertion): boolean {
  return !assertion.disabled && assertion.strength > STRENGTH.vacuous;
}

function stopsRunning(old: Assertion, next: Assertion): boolean {
  return next.disabled || (old.reach === "always" && next.reach === "maybe");
}

/** Surer explanations go first. `used` fills up as they are tried. */
function explanations(after: Suite, matches: Matches, used: ReadonlySet<Assertion>): Explanation[] {
  const isFree = (assertion: Assertion): boolean => !used.has(assertion);
  const all = (test: TestCase): Assertion[] => matches.successors.get(test)?.assertions ?? [];
  const related = (test: TestCase): Assertion[] => [
    ...all(test),
    ...after.tests.filter((other) => matches.areRelated(test, other)).flatMap((other) =>
      other.assertions
    ),
  ];
  const own = (test: TestCase): Assertion[] => all(test).filter(isFree);
  const nearby = (test: TestCase): Assertion[] => related(test).filter(isFree);
  const added = (test: TestCase): Assertion[] =>
    all(test).filter((next) =>
      !test.assertions.some((old) => old.matcher === next.matcher && equivalent(old, next))
    );
  const folded = (test: TestCase): Assertion[] =>
    foldedInto(test, matches).flatMap(({ assertions }) => assertions);
  const asFirm = (old: Assertion, next: Assertion): boolean =>
    sameSubject(old, next) && !looser(old, next);
  const onlyLooser: Explanation["when"] = (old, next, test) =>
    sameSubject(old, next) && looser(old, next) && next.table === null &&
    !own(test).some((other) => counts(other) && asFirm(old, other));
  const narrowed: Explanation["when"] = (old, next, test) =>
    narrows({ old, next }, related(test).filter(counts)) &&
    !own(test).some(({ fields }) => fields.length > 1);
  return [
    { kind: "kept", among: own, when: identical },
    { kind: "kept", among: own, when: equivalent },
    { kind: "skipped", among: own, when: identical },
    {
      kind: "kept",
      among: added,
      when: (old, _, test) => isSpelledOut(old, added(test).filter(counts)),
      shared: true,
    },
    { kind: "loosened", among: own, when: onlyLooser },
    { kind: "kept", among: nearby, when: absorbs, shared: true },
    { kind: "kept", among: added, when: merges, shared: true },
    { kind: "kept", among: folded, when: runsItFromTable, shared: true },
    { kind: "kept", among: own, when: sameExpectation },
    { kind: "kept", among: nearby, when: equivalent },
    { kind: "changed", among: own, when: asFirm },
    { kind: "changed", among: added, when: pinsDown, shared: true },
    { kind: "loosened", among: own, when: narrowed },
    { kind: "changed", among: own, when: (old, next) => !looser(old, next) },
    { kind: "loosened", among: own, when: () => true },
    { kind: "skipped", among: own, when: () => true },
  ];
}

/** What became of each earlier assertion. */
export function fatesOf(before: Suite, after: Suite, matches: Matches): Map<Assertion, Fate> {
  const fates = new Map<Assertion, Fate>();
  const used = new Set<Assertion>();
  for (const { kind, among, when, shared } of explanations(after, matches, used)) {
    for (const test of before.tests) {
      for (const old of test.assertions.filter((old) => counts(old) && !fates.has(old))) {
        const by = among(test).find((next) =>
          stopsRunning(old, next) === (kind === "skipped") && when(old, next, test)
        );
        if (by) fates.set(old, { kind, by });
        if (by && !shared) used.add(by);
      }
    }
  }
  return fates;
}
