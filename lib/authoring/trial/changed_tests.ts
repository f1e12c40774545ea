// A change edits a few test files, and the whole suite is slow. So those files are run alone.
import { basename, dirname, extname, join } from "@std/path";
import { isCode, isConfig } from "../../languages/file_kinds.ts";
import { editsInlineTests } from "../../languages/inline_tests.ts";
import { languageOf, languageOfTests, withTestFiles } from "../../languages/registry.ts";
import { testId, type TestResult } from "../../languages/results/test_identity.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { filesOfGroup } from "../../languages/test_names.ts";
import { groupBy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/tree.ts";
import { stemOf } from "../change/shipped_change.ts";
import type { Lab, TimedResult } from "./experiment.ts";
import type { Trial } from "./trial.ts";

/** The test files that a change touches. */
export interface ChangedTests {
  /** All of them, with a test file in place of its snapshots. */
  touched: string[];
  /** Those that hold tests after the change. */
  files: string[];
  /** Those that held tests before it. */
  oldFiles: string[];
  /** What `files` report when they run alone on the reference. None if the runner cannot do so. */
  tests: TestResult[];
  /** That run, if it was made. */
  run?: TimedResult;
}

/**
 * The test file that a file of data is named after, as `__snapshots__/a.test.js.snap` is after
 * `a.test.js`. Any other file stands for itself.
 */
export function testFileOf(path: string, tree: Pick<Tree, "paths">): string {
  const name = basename(path, extname(path));
  const namesakes = [join(dirname(path), name), join(dirname(path), "..", name)];
  return namesakes.find((file) => isCode(file) && tree.paths.includes(file)) ?? path;
}

/** Those of the files that a runner can be given: no fixture, helper or config. */
async function filesWithTests(paths: readonly string[], tree: Tree): Promise<string[]> {
  const files = [];
  for (const path of paths.filter((path) => isCode(path) && !isConfig(path))) {
    if (!tree.paths.includes(path)) continue;
    const sign = languageOf(path)?.declaresTests;
    if (!sign || sign.test(await tree.read(path))) files.push(path);
  }
  return files;
}

/** The test command for only these files. A runner may not understand it: try it first. */
export function commandForFiles(command: string, files: readonly string[]): string {
  return withTestFiles(languageOfTests(files), command, files);
}

/** Whether a file holds tests and is no helper, so that it cannot sway the tests of other files. */
export function standsAlone(path: string, reported: readonly TestResult[]): boolean {
  if (!isCode(path) || isConfig(path)) return false;
  return isNamedLikeTest(basename(path)) ||
    reported.some(({ file, group }) => file === path || filesOfGroup(group).includes(path));
}

function outcomesById(run: readonly TestResult[]): Map<string, string> {
  const namesakes = [...groupBy(run, testId)];
  return new Map(namesakes.map(([id, tests]) => [id, tests.map(({ outcome }) => outcome).join()]));
}

/** Whether each test of `part` is in `run` too, and fared the same there. */
function agrees(part: readonly TestResult[], run: readonly TestResult[]): boolean {
  const outcomes = outcomesById(run);
  return [...outcomesById(part)].every(([id, outcome]) => outcomes.get(id) === outcome);
}

function faredAlike(one: readonly TestResult[], other: readonly TestResult[]): boolean {
  return agrees(one, other) && agrees(other, one);
}

export interface SeenTests {
  /** The whole suite after the change, and before it. */
  after: readonly TestResult[];
  before: readonly TestResult[];
  /** The changed test files alone, after the change. */
  changed: readonly TestResult[];
}

/**
 * The tests outside the changed files, if those need not run again: each fared the same on both
 * sides, and the changed files fare alone as they do in the suite. Null otherwise.
 */
export function settledTests({ after, before, changed }: SeenTests): TestResult[] | null {
  if (!changed.some(({ outcome }) => outcome === "passed") || !agrees(changed, after)) return null;
  const isChanged = new Set(changed.map(testId));
  const others = after.filter((test) => !isChanged.has(testId(test)));
  return agrees(others, before) ? others : null;
}

interface Context {
  trial: Pick<Trial, "change" | "isGiven" | "toolchain">;
  lab: Pick<Lab, "run" | "check">;
}

/** The changed test files, and what they report when they run alone on the reference. */
export async function runChangedFiles({ trial, lab }: Context): Promise<ChangedTests> {
  const { change, isGiven, toolchain: { test } } = trial;
  const { base, result } = change.trees;
  const given = [...change.written, ...change.deleted].filter(isGiven);
  const touched = [...new Set(given.map((path) => testFileOf(path, result)))];
  const files = await filesWithTests(touched, result);
  // An exit code does not show which tests ran.
  const canTell = test.format !== "exit" && files.length > 0;
  const command = commandForFiles(test.command, files);
  const run = canTell ? await lab.check({ side: "reference", command }) : undefined;
  return {
    touched,
    files,
    oldFiles: await filesWithTests(touched, base),
    tests: run?.tests ?? [],
    run,
  };
}

/** Whether the change touches no helper, fixture or config, which could sway other tests. */
export function touchesOnlyTests({ touched, files, oldFiles, tests }: ChangedTests): boolean {
  return touched.every((path) =>
    [...files, ...oldFiles].includes(path) && standsAlone(path, tests)
  );
}

function swapsInlineTests({ change, isGiven }: Context["trial"]): Promise<boolean> {
  return editsInlineTests(change.trees, change.written.filter((path) => !isGiven(path)));
}

/**
 * Whether the changed files run alone, and hold all that the change adds to the tests. A fixture that
 * none of them names may be a new case of some other test.
 */
export async function holdAllNewTests(changed: ChangedTests, { trial }: Context): Promise<boolean> {
  const { touched, files, oldFiles, tests } = changed;
  if (!tests.some(({ outcome }) => outcome === "passed") || await swapsInlineTests(trial)) {
    return false;
  }
  const texts = await Promise.all(files.map((path) => trial.change.trees.result.read(path)));
  return touched.filter((path) => ![...files, ...oldFiles].includes(path) && !isConfig(path))
    .every((path) => texts.some((text) => text.includes(stemOf(path))));
}

export interface OnReference {
  /** Two runs of the hidden tests. */
  runs: TestResult[][];
  /** See `settledTests`. */
  settled: TestResult[] | null;
}

/** The commit's own suite stands for as many of the two runs as it can. */
export async function runHiddenOnReference(
  seen: SeenTests,
  { trial, lab }: Context,
): Promise<OnReference> {
  // The oracle swaps inline tests, so it may run other tests than the suite does.
  const oracleMayDiffer = await swapsInlineTests(trial);
  const settled = oracleMayDiffer ? null : settledTests(seen);
  // Each test has then had a second run, with the same result.
  if (settled) return { runs: [[...seen.after], [...seen.after]], settled };

  const hidden = await lab.run({ side: "reference" });
  const suiteStandsIn = !oracleMayDiffer || faredAlike(hidden, seen.after);
  const runs = suiteStandsIn
    ? [[...seen.after], hidden]
    : [hidden, await lab.run({ side: "reference" })];
  return { runs, settled };
}

/** The `settled` tests run again only if the oracle may sway them. */
export async function runHiddenOnBase(
  { changed, settled }: { changed: ChangedTests; settled: TestResult[] | null },
  { trial, lab }: Context,
): Promise<TestResult[]> {
  if (!settled || !touchesOnlyTests(changed)) return await lab.run({ side: "base" });
  const command = commandForFiles(trial.toolchain.test.command, changed.files);
  return [...await lab.run({ side: "base", command }), ...settled];
}
