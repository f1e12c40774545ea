import { outcomeFinder, type TestResult } from "../../finalize/results/test_identity.ts";
import { shellWord } from "../../system/text.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { isCode } from "../../languages/file_kinds.ts";
import { languageOfTests, LANGUAGES, withTestFiles } from "../../languages/registry.ts";
import type { Lab, Side } from "./experiment.ts";
import { type NamedTest, type Runs, wavers } from "./test_outcomes.ts";

/** How often a side's tests run again, by what has been seen of them. */
const REPEATS = {
  reference: 1,
  base: 2,
  /** A new test is written to fail before the change, so one that passes there may be lucky. */
  newTestPasses: 5,
  /** Where one test is flaky, others tend to be, at longer odds. */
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

/**
 * Adds the runs that tell luck from the change, for the tests that the change adds or turns.
 * They take in only the changed test files, if the test command turns out to accept files.
 */
export async function repeatTests(
  first: Runs,
  tests: readonly NamedTest[],
  context: Context,
): Promise<Runs> {
  const { lab, test, written, deleted } = context;
  const [own, before] = [first.own, first.base[0]].map(outcomeFinder);
  const watched = tests.filter((named) => named.test.outcome === "passed").map(({ id }) => id)
    .filter((id) => own(id) !== "passed" || before(id) !== "passed");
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
    const isFlaky = (): boolean => watched.some(wavers(runs));
    const deadline = Date.now() + SECONDS_A_SIDE * 1000;
    while (
      runs.length - first[side].length < (isFlaky() ? REPEATS.flaky : least) &&
      Date.now() < deadline
    ) {
      runs.push(await lab.run({ side, command: seeded(command, runs.length) }));
    }
    return runs;
  }

  const seen = new Set(watched.map(before));
  const onBase = seen.has("passed") ? REPEATS.newTestPasses : seen.has("failed") ? REPEATS.base : 0;
  const runs = {
    ...first,
    reference: await repeat(
      "reference",
      canNarrow ? [...first.reference, probe] : first.reference,
      REPEATS.reference,
    ),
    base: await repeat("base", first.base, onBase),
  };
  if (!watched.some((id) => own(id) === "passed" && before(id) === "absent")) return runs;
  const swap = [...written, ...deleted];
  return { ...runs, ownOnReference: await lab.run({ side: "reference", swap, ownTests: true }) };
}
