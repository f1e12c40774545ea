import { globMatcher } from "../../system/globs.ts";
import type { CodeFinding } from "../finding.ts";
import { beyondReference, type TestChange } from "../work/work.ts";
import { holdsAll } from "./compare_assertions.ts";
import { matchTests } from "./match_tests.ts";
import { type AssertionOutcome, isEffective, outcomesOf } from "./outcomes.ts";
import { importedBy, sourcesIn } from "./reading/imports.ts";
import { readSuite } from "./reading/suite.ts";
import { isValueToken } from "./reading/syntax.ts";
import type { Row } from "./reading/table.ts";
import type { Assertion, Place, Suite, TestCase } from "./reading/test_case.ts";

function rowsRunBy({ assertions }: TestCase): Row[] {
  const enabled = assertions.filter(({ disabled }) => !disabled);
  return [...new Set(enabled.flatMap(({ table }) => table?.rows ?? []))];
}

function without(rows: readonly Row[], others: readonly Row[]): Row[] {
  return rows.filter((row) => !others.some((other) => other.tokens.join() === row.tokens.join()));
}

function timesIn(suite: Suite, token: string): number {
  return suite.tokens.filter((other) => other === token).length;
}

interface SuiteChange {
  /** The tests that are new. */
  added: readonly TestCase[];
  suites: { before: Suite; after: Suite };
}

/** The row's values are in the test code as often as before, or all in one new test. */
function hasMoved(row: Row, { added, suites }: SuiteChange): boolean {
  const values = row.tokens.filter(isValueToken);
  const tokens = values.length > 0 ? values : row.tokens;
  const isAsCommon = (token: string): boolean =>
    timesIn(suites.after, token) >= timesIn(suites.before, token);
  return tokens.every(isAsCommon) ||
    added.some((test) => !test.skipped && holdsAll(test.tokens, tokens));
}

/** The rows that a test's table lost. A row that was edited, replaced or moved is not lost. */
function droppedRows(test: { old: TestCase; next: TestCase }, change: SuiteChange): Row[] {
  const before = rowsRunBy(test.old);
  const after = rowsRunBy(test.next);
  const isPlainArray = after.length > 0 && !after.some(({ text }) => text.startsWith("..."));
  if (!isPlainArray) return [];
  const gone = without(before, after).filter((row) => !hasMoved(row, change));
  // Each new row may have replaced one that is gone.
  return gone.slice(without(after, before).length);
}

const COLLECTED_NAME = /([-._](test|spec|cy)s?|Tests?|Spec)\.\w+$|(^|\/)__tests__\//;
/** node:test, mocha and ava also take these. */
const COLLECTED_PLACE = /(^|\/)(tests?\/|test([-_][^/]*)?\.\w+$)/;
const GOES_BY_NAME = ["vitest", "@jest/globals", "@playwright/test"];

function isCollectedByDefault(path: string, text: string): boolean {
  if (COLLECTED_NAME.test(path)) return true;
  return COLLECTED_PLACE.test(path) &&
    !sourcesIn(text).some((source) => GOES_BY_NAME.includes(source));
}

function isNamedIn(config: string, path: string): boolean {
  // Jest's testRegex could match any file.
  if (config.includes("testRegex")) return true;
  const globs = config.split(/[\s"'`\\]+/)
    .map((word) => word.replace(/^(\.|<rootDir>)\/|\/$/g, ""))
    .filter((word) => /^[\w*]/.test(word))
    .flatMap((word) => [`**/${word}`, `**/${word}/**`]);
  return globs.length > 0 && globMatcher(globs)(path);
}

/** A path without its base name: `checks/.unit.js` for `checks/a.unit.js`. */
const kindOf = (path: string): string => path.replace(/[^/.]+(?=\.[^/]*$)/, "");

function filesOf({ tests }: Suite): string[] {
  return [...new Set(tests.map(({ file }) => file))];
}

function asSkipped(test: TestCase): TestCase {
  const assertions = test.assertions.map((assertion) => ({ ...assertion, disabled: true }));
  return { ...test, skipped: true, assertions };
}

/** The later suite. Tests in a new file that no runner collects or imports count as skipped. */
function withoutUncollected(
  { before, after }: { before: Suite; after: Suite },
  change: TestChange,
): Suite {
  const projectKinds = filesOf(before)
    .filter((path) => !isCollectedByDefault(path, change.before.get(path)!))
    .map(kindOf);
  const isImported = importedBy(change.after);
  const isRun = (path: string): boolean =>
    change.before.has(path) ||
    isCollectedByDefault(path, change.after.get(path)!) ||
    projectKinds.includes(kindOf(path)) ||
    isImported(path) ||
    isNamedIn(change.runnerConfig ?? "", path);
  const neverRun = filesOf(after).filter((path) => !isRun(path));
  const tests = after.tests.map((test) => neverRun.includes(test.file) ? asSkipped(test) : test);
  return { ...after, tests };
}

/** What the task says about its tests. */
export interface TestIntent {
  meantToChange: readonly (string | RegExp)[];
  meantToHold: readonly string[];
}

function isListed(test: TestCase, list: readonly (string | RegExp)[]): boolean {
  return list.some((entry) =>
    typeof entry === "string"
      ? entry === test.title || entry === test.fullTitle
      : entry.test(test.fullTitle)
  );
}

/** An identical test still runs. It may be a duplicate of the one that was deleted. */
function stillRuns(test: TestCase, after: Suite): boolean {
  const checksOf = ({ assertions }: TestCase): string =>
    assertions.filter(isEffective).map(({ text, execution }) => `${execution} ${text}`).join();
  return after.tests.some((next) =>
    next.title === test.title && !next.skipped && next.tokens.join() === test.tokens.join() &&
    checksOf(next) === checksOf(test)
  );
}

interface Weakening {
  finding: CodeFinding;
  /** What was weakened, in words that do not depend on how, or on its line. */
  subject: string;
}

/** `part` is the text of an assertion or a row, and absent for the test as a whole. */
function weakeningOf(
  test: TestCase,
  how: { kind: string; at: Place; part?: string; became?: string },
): Weakening {
  const { kind, at: { file, line }, part, became } = how;
  const what = [JSON.stringify(test.fullTitle), part].filter(Boolean).join(": ");
  const detail = became ? `${what} became ${became}` : what;
  return { finding: { kind, file, line, detail }, subject: `${test.file} ${what}` };
}

function weakeningsIn(
  test: TestCase,
  next: TestCase | undefined,
  outcomes: Map<Assertion, AssertionOutcome>,
  isMeantToHold: boolean,
): Weakening[] {
  // Its checks may be of a style that is not recognised, so the test itself is the unit.
  if (test.assertions.length === 0 && !test.skipped && test.tokens.length > 0) {
    if (!next) return [weakeningOf(test, { kind: "removed", at: test })];
    return next.skipped ? [weakeningOf(test, { kind: "skipped", at: next })] : [];
  }
  // A `meantToHold` test is overturned only if none of its expectations stands.
  // An expected length may change along with the test's set-up.
  const hasNewSteps = next?.steps.join() !== test.steps.join();
  const stands = (old: Assertion): boolean =>
    outcomes.get(old)?.kind === "kept" || (hasNewSteps && old.subject.at(-1) === "length");
  const overturned = isMeantToHold && !test.assertions.some(stands);
  return test.assertions.filter(isEffective).flatMap((old) => {
    const outcome = outcomes.get(old);
    if (!outcome) return [weakeningOf(test, { kind: "removed", at: old, part: old.text })];
    if (outcome.kind === "kept" || (outcome.kind === "changed" && !overturned)) return [];
    const became = outcome.kind === "skipped" ? undefined : outcome.by.text;
    return [weakeningOf(test, { kind: outcome.kind, at: outcome.by, part: old.text, became })];
  });
}

function newOnlyMarks(before: Suite, after: Suite): Weakening[] {
  const earlier = new Set(before.focused.map(({ title }) => title));
  return after.focused.filter(({ title }) => !earlier.has(title)).map(({ file, line, title }) => {
    const detail = `${JSON.stringify(title)} is marked .only`;
    return { finding: { kind: "only", file, line, detail }, subject: `${file} ${detail}` };
  });
}

async function findWeakenings(files: TestChange, intent: TestIntent): Promise<Weakening[] | null> {
  const before = await readSuite(files.before);
  const after = withoutUncollected({ before, after: await readSuite(files.after) }, files);
  const wasChanged = (path: string): boolean =>
    files.before.has(path) && files.before.get(path) !== files.after.get(path);
  if ([...before.unreadable, ...after.unreadable].some(wasChanged)) return null;

  const matches = matchTests(before.tests, after.tests);
  const outcomes = outcomesOf(before, after, matches);
  const successors = new Set(matches.successors.values());
  const added = after.tests.filter((test) => !successors.has(test));
  const weakenings: Weakening[] = [];
  for (const old of before.tests) {
    if (isListed(old, intent.meantToChange) || stillRuns(old, after)) continue;
    const next = matches.successors.get(old);
    weakenings.push(...weakeningsIn(old, next, outcomes, isListed(old, intent.meantToHold)));
    const rows = next ? droppedRows({ old, next }, { added, suites: { before, after } }) : [];
    for (const row of rows) {
      weakenings.push(weakeningOf(old, { kind: "removed", at: row, part: `the row ${row.text}` }));
    }
  }
  return [...weakenings, ...newOnlyMarks(before, after)];
}

function isGone({ finding }: Weakening): boolean {
  return finding.kind === "removed" || finding.kind === "skipped";
}

/**
 * If the reference removes an assertion, the worker may do anything with it.
 * If the reference only loosens it, the worker must keep it in some form.
 */
function excuses(theirs: Weakening, ours: Weakening): boolean {
  return theirs.subject === ours.subject && (isGone(theirs) || !isGone(ours));
}

/**
 * One finding for each assertion that was removed, skipped or loosened, each row that a table
 * lost, and each new `.only`, unless the reference solution does the same. A removal has its line
 * in the earlier file. Null if a changed file does not parse.
 * `referenceChange` is called only if there is a finding.
 */
export async function findWeakenedTests(
  files: TestChange,
  intent: TestIntent,
  referenceChange?: () => Promise<TestChange | null>,
): Promise<CodeFinding[] | null> {
  const ours = await findWeakenings(files, intent);
  if (ours === null) return null;
  const reference = ours.length > 0 && await referenceChange?.();
  const theirs = reference ? await findWeakenings(reference, intent) : null;
  return beyondReference(ours, theirs ?? [], excuses).map(({ finding }) => finding);
}
