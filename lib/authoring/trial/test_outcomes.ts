import type { Requirement } from "../../bench/task_schema.ts";
import {
  identify,
  outcomeFinder,
  testId,
  type TestResult,
} from "../../languages/results/test_identity.ts";
import { nameInWords, splitCase } from "../../languages/test_names.ts";

export type DraftRequirement = Pick<Requirement, "id" | "title" | "tests" | "facts">;

/** What the tests did on each side of a change. */
export interface Runs {
  /** Each run of the commit's tests on the reference. The first two hold them all. */
  reference: TestResult[][];
  /** The same on the base. The first holds them all. */
  base: TestResult[][];
  /** The base's own tests, on the base. */
  own: TestResult[];
  /** The same on the reference. Run only if an old test's new file cannot load on the base. */
  ownOnReference?: TestResult[];
}

export interface NamedTest {
  id: string;
  test: TestResult;
}

const REASONS = {
  fails: "they fail after the change too",
  not_run: "they are skipped, or the test command does not run them",
  flaky: "they are flaky after the change",
  lucky: "they pass only by luck before the change",
  in_source: "they lie in the source, which is the worker's to write",
  private_structure: "they are made from the reference's own modules or names",
  private_name: "they need a private name that the reference brings in",
  untold: "they compare with a snapshot that no fact could convey",
};

export interface LeftOut {
  test: string;
  reason: keyof typeof REASONS;
}

export interface Sorted {
  /** Fail before the change and pass after. The cases of a parametrised test count as one. */
  requirements: DraftRequirement[];
  /** Pass on both sides. */
  guards: string[];
  /** Decide nothing. */
  leftOut: LeftOut[];
}

/** As the test files spell them: with no file, group or place among namesakes. */
export function testTitles({ title, tests }: DraftRequirement): string[] {
  return tests.map((id) =>
    id.split(/::| > /).at(-1)!.replace(/ #\d+$/, (end) => title.endsWith(end) ? end : "")
  );
}

/** The tests that ran on the reference, each with its id. */
export function namedTests([run, again]: Runs["reference"]): NamedTest[] {
  return identify(run, again).map((id, index) => ({ id, test: run[index] }))
    .filter(({ test }) => test.outcome !== "skipped");
}

/** Whether a test passed in one of the runs and failed in another. */
export function hasMixedOutcomes(runs: readonly TestResult[][]): (id: string) => boolean {
  const finders = runs.map(outcomeFinder);
  return (id) => {
    const outcomes = finders.map((outcomeOf) => outcomeOf(id));
    return outcomes.includes("passed") && outcomes.includes("failed");
  };
}

function asRequirements(tests: readonly NamedTest[]): DraftRequirement[] {
  const families = new Map<string, { title: string; tests: string[] }>();
  for (const { id, test } of tests) {
    const name = splitCase(test.name).test;
    const key = testId({ ...test, name });
    if (!families.has(key)) families.set(key, { title: nameInWords(name), tests: [] });
    families.get(key)?.tests.push(id);
  }
  return [...families.values()]
    .map((family, index) => ({ id: `R${index + 1}`, ...family, facts: [`fact-${index + 1}`] }));
}

/** Sorts the hidden tests by what the change does to them. `unfair` ones are always left out. */
export function sortTests(runs: Runs, unfair: readonly LeftOut[] = []): Sorted {
  const again = outcomeFinder(runs.reference[1]);
  const before = outcomeFinder(runs.base[0]);
  const own = outcomeFinder(runs.own);
  const ownOnReference = outcomeFinder(runs.ownOnReference ?? []);
  const isFlaky = hasMixedOutcomes(runs.reference);
  const isLucky = hasMixedOutcomes(runs.base);
  const known = new Map(unfair.map((entry) => [entry.test, entry]));

  function whyLeftOut({ id, test }: NamedTest): LeftOut | undefined {
    if (isFlaky(id) || (test.outcome === "passed" && again(id) !== "passed")) {
      return { test: id, reason: "flaky" };
    }
    if (test.outcome !== "passed") return { test: id, reason: "fails" };
    return known.get(id) ?? (isLucky(id) ? { test: id, reason: "lucky" } : undefined);
  }

  /** If a test's new file cannot load on the base, its old version decides. */
  function passedBefore({ id }: NamedTest): boolean {
    if (before(id) !== "absent") return before(id) === "passed";
    return own(id) === "passed" && ownOnReference(id) !== "failed";
  }

  const tests = namedTests(runs.reference);
  const sound = tests.filter((test) => !whyLeftOut(test));
  let required = sound.filter((test) => !passedBefore(test));
  // If the change only renames something, the requirements are the tests that need the new name.
  if (required.length === 0) {
    required = sound.filter(({ id }) => before(id) === "absent" && ownOnReference(id) === "absent");
  }
  return {
    requirements: asRequirements(required),
    guards: sound.filter((test) => !required.includes(test)).map(({ id }) => id),
    leftOut: tests.flatMap((test) => whyLeftOut(test) ?? []),
  };
}

function byReason(leftOut: readonly LeftOut[]): { why: string; tests: string[] }[] {
  return Object.entries(REASONS)
    .map(([reason, why]) => ({
      why,
      tests: leftOut.filter((entry) => entry.reason === reason).map(({ test }) => test),
    }))
    .filter(({ tests }) => tests.length > 0);
}

/** A sentence for each reason, with its first few tests. */
export function describeLeftOut(leftOut: readonly LeftOut[]): string[] {
  return byReason(leftOut)
    .map(({ why, tests }) =>
      `left out, since ${why} (${tests.length}): ${tests.slice(0, 3).join(", ")}`
    );
}

/** Every test on a line of its own, below its reason. */
export function listLeftOut(leftOut: readonly LeftOut[]): string[] {
  return byReason(leftOut)
    .flatMap(({ why, tests }) => [`Left out, since ${why}:`, ...tests.map((test) => `  ${test}`)]);
}
