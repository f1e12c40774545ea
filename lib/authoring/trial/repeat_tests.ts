import { outcomeFinder, type TestResult } from "../../finalize/results/test_identity.ts";
import { shellWord } from "../../system/text.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { isCode } from "../../languages/file_kinds.ts";
import { languageOfTests, LANGUAGES, withTestFiles } from "../../languages/registry.ts";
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

/**
 * Repeats the tests that the change adds or makes pass, to find those that pass by luck.
 * The repeats run only the changed test files, if the test command turns out to accept files.
 */
export async function repeatTests(
  first: Runs,
  tests: readonly NamedTest[],
  context: Context,
): Promise<Runs> {
  const { lab, test, written, deleted } = context;
  const own = outcomeFinder(first.own);
  const before = outcomeFinder(first.base[0]);
  const passing = tests.filter((named) => named.test.outcome === "passed").map(({ id }) => id);
  const watched = passing.filter((id) => own(id) !== "passed" || before(id) !== "passed");
  if (watched.length === 0) return first;

  const files = written.filter(isCode);
  const narrow = withTestFiles(
    languageOfTests(files),
    test.command,
    files.map((word) => shellWord(word)),
  );
  // An exit code does not show which tests ran.
  const probe = test.format === "exit"
    ? []
    : await lab.run({ side: "reference", command: seeded(narrow, 1) });
  const inProbe = outcomeFinder(probe);
  const canNarrow = watched.every((id) => inProbe(id) !== "absent") &&
    watched.some((id) => inProbe(id) === "passed");
  const command = canNarrow ? narrow : test.command;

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

  const onReference = canNarrow ? [...first.reference, probe] : first.reference;
  const runs = {
    ...first,
    reference: await repeat("reference", onReference, REPEATS.reference),
    base: await repeat("base", first.base, repeatsOnBase(watched.map(before))),
  };
  const oldTestCannotLoad = watched.some((id) => own(id) === "passed" && before(id) === "absent");
  if (!oldTestCannotLoad) return runs;
  const swap = [...written, ...deleted];
  return { ...runs, ownOnReference: await lab.run({ side: "reference", swap, ownTests: true }) };
}
