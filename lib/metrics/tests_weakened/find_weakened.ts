import type { CodeFinding } from "../finding.ts";
import type { TestChange } from "../work/change.ts";
import { beyondReference } from "../work/beyond_reference.ts";
import { droppedRows } from "./dropped_rows.ts";
import { type AssertionOutcome, isEffective, outcomesOf } from "./outcomes.ts";
import { matchTests } from "./match_tests.ts";
import { readSuite } from "./reading/suite.ts";
import type { Assertion, Place, Suite, TestCase } from "./reading/test_case.ts";
import { withoutUncollected } from "./uncollected_tests.ts";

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
