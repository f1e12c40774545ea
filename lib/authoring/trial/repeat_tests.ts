import { titleOf } from "../../finalize/checks/plant.ts";
import { outcomeFinder, type TestResult } from "../../finalize/results/test_identity.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { languageOfTests, LANGUAGES } from "../../languages/registry.ts";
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

/** More titles than this make too long a command. */
const MOST_TITLES = 50;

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
  command: string;
  /** It runs only the changed test files, or less. */
  isNarrow: boolean;
  /** The runs that were made to find it. They count as repeats on the reference. */
  done: TestResult[][];
  /** How often to repeat on the reference. */
  least: number;
}

/** The narrowest command that runs the watched tests: by their titles, their files, or all. */
async function narrowestFor(watched: readonly NamedTest[], context: Context): Promise<Repeating> {
  const { lab, test, changed } = context;
  const whole = { command: test.command, isNarrow: false, done: [], least: REPEATS.reference };
  const inFiles = outcomeFinder(changed.tests);
  if (watched.some(({ id }) => inFiles(id) === "absent")) return whole;

  const byFile = {
    ...whole,
    command: commandForFiles(test.command, changed.files),
    isNarrow: true,
  };
  const titles = [...new Set(watched.map((named) => titleOf(named.test)))];
  const selecting = languageOfTests(changed.files).selectTests?.(test.command, titles);
  if (!selecting || titles.length > MOST_TITLES) return byFile;

  const command = commandForFiles(selecting, changed.files);
  const probe = await lab.run({ side: "reference", command: seeded(command, 1) });
  const inProbe = outcomeFinder(probe);
  const outcomes = watched.map(({ id }) => inProbe(id));
  if (outcomes.every((outcome) => outcome === "passed")) {
    return { ...byFile, command, done: [probe] };
  }
  // A test that fails alone either needs those before it, or is flaky. Its file's runs tell which.
  return outcomes.includes("failed") ? { ...byFile, least: REPEATS.flaky } : byFile;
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
  const { command, isNarrow, done, least } = await narrowestFor(watchedTests, context);

  async function repeat(side: Side, done: TestResult[][], least: number): Promise<TestResult[][]> {
    const runs = [...done];
    const repeats = (): number => runs.length - first[side].length;
    const wanted = (): number => watched.some(hasMixedOutcomes(runs)) ? REPEATS.flaky : least;
    const deadline = Date.now() + SECONDS_A_SIDE * 1000;
    while (repeats() < wanted() && Date.now() < deadline) {
      runs.push(await lab.run({ side, command: seeded(command, runs.length) }));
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
