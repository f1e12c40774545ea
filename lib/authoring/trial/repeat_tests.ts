import { MOST_TITLES, titleOf } from "../../finalize/checks/plant.ts";
import { languageOfTests, LANGUAGES } from "../../languages/registry.ts";
import { outcomeFinder, type TestResult } from "../../languages/results/test_identity.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { type ChangedTests, commandForFiles } from "./changed_tests.ts";
import type { Lab, Side } from "./experiment.ts";
import { hasMixedOutcomes, type NamedTest, type Runs } from "./test_outcomes.ts";

/** How often a side's tests run again, by what has been seen of them. */
const REPEATS = {
  reference: 1,
  base: 2,
  /** A new test is written to fail before the change, so one that passes there may be lucky. */
  newTestPasses: 5,
  /** Where one test is flaky, others often are, though they fail more rarely. */
  flaky: 16,
};

/** A slow suite is repeated less often. */
const SECONDS_A_SIDE = 120;

interface Context {
  lab: Lab;
  test: TestRun;
  /** The test files that the change adds, edits and deletes. */
  written: readonly string[];
  deleted: readonly string[];
  changed: ChangedTests;
}

/** Known seeds give the same task each time. A seed that the task sets itself is kept. */
function seeded(command: string, seed: number): string {
  const variables = LANGUAGES.flatMap(({ seedVariables = [] }) => seedVariables);
  const exports = variables.map((name) => `export ${name}="\${${name}:-${seed}}"`);
  return [...exports, command].join("; ");
}

function repeatsOnBase(outcomes: readonly string[]): number {
  if (outcomes.includes("passed")) return REPEATS.newTestPasses;
  return outcomes.includes("failed") ? REPEATS.base : 0;
}

interface Repeating {
  run(side: Side, seed: number): Promise<TestResult[]>;
  /** The runs that were made to find it. They count as repeats on the reference. */
  done: TestResult[][];
  /** How often to repeat on the reference. */
  least: number;
}

function inFreshCopies(command: string, lab: Lab, least: number = REPEATS.reference): Repeating {
  const run: Repeating["run"] = (side, seed) => lab.run({ side, command: seeded(command, seed) });
  return { run, done: [], least };
}

/** Runs only the watched tests, or else their files, in a copy that is built already. */
async function quickestFor(watched: readonly NamedTest[], context: Context): Promise<Repeating> {
  const { lab, test, changed } = context;
  const language = languageOfTests(changed.files);
  const built = language.withoutBuild?.(test.command) ?? test.command;
  const titles = [...new Set(watched.map((named) => titleOf(named.test)))];
  const byTitle = titles.length <= MOST_TITLES ? language.selectTests?.(built, titles) : null;
  const command = commandForFiles(byTitle ?? built, changed.files);
  const run: Repeating["run"] = (side, seed) => lab.rerun({ side, command: seeded(command, seed) });

  const probe = await run("reference", 1);
  const inProbe = outcomeFinder(probe);
  const outcomes = watched.map(({ id }) => inProbe(id));
  if (outcomes.every((outcome) => outcome === "passed")) {
    return { run, done: [probe], least: REPEATS.reference };
  }
  // A test that fails there is flaky, or needs a fresh copy or the tests before it. More runs tell.
  const least = outcomes.includes("failed") ? REPEATS.flaky : REPEATS.reference;
  return inFreshCopies(commandForFiles(test.command, changed.files), lab, least);
}

/** Repeats the tests that the change adds or makes pass, to find those that pass by luck. */
export async function repeatTests(
  first: Runs,
  tests: readonly NamedTest[],
  context: Context,
): Promise<Runs> {
  const { lab, test, written, deleted, changed } = context;
  const own = outcomeFinder(first.own);
  const before = outcomeFinder(first.base[0]);
  const watchedTests = tests.filter((named) => named.test.outcome === "passed")
    .filter(({ id }) => own(id) !== "passed" || before(id) !== "passed");
  const watched = watchedTests.map(({ id }) => id);
  if (watched.length === 0) return first;
  const inFiles = outcomeFinder(changed.tests);
  const isNarrow = watched.every((id) => inFiles(id) !== "absent");
  const { run, done, least } = isNarrow
    ? await quickestFor(watchedTests, context)
    : inFreshCopies(test.command, lab);

  async function repeat(side: Side, done: TestResult[][], least: number): Promise<TestResult[][]> {
    const runs = [...done];
    const repeats = (): number => runs.length - first[side].length;
    const wanted = (): number => watched.some(hasMixedOutcomes(runs)) ? REPEATS.flaky : least;
    const deadline = Date.now() + SECONDS_A_SIDE * 1000;
    while (repeats() < wanted() && Date.now() < deadline) {
      runs.push(await run(side, runs.length));
    }
    return runs;
  }

  const runs = {
    ...first,
    reference: await repeat("reference", [...first.reference, ...done], least),
    base: await repeat("base", first.base, repeatsOnBase(watched.map(before))),
  };
  const oldTestCannotLoad = watched.some((id) => own(id) === "passed" && before(id) === "absent");
  if (!oldTestCannotLoad) return runs;
  const ownOnReference = await lab.run({
    side: "reference",
    swap: [...written, ...deleted],
    ownTests: true,
    command: isNarrow ? commandForFiles(test.command, changed.oldFiles) : test.command,
  });
  return { ...runs, ownOnReference };
}
