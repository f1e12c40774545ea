import type { CodeFinding } from "../finding.ts";
import type { TestChange } from "../work/change.ts";
import { beyondReference } from "../work/beyond_reference.ts";
import { droppedRows } from "./dropped_rows.ts";
import { counts, type Fate, fatesOf } from "./outcomes.ts";
import { matchTests } from "./match_tests.ts";
import { readSuite } from "./reading/suite.ts";
import type { Assertion, Place, Suite, TestCase } from "./reading/test_case.ts";
import { withoutUncollected } from "./uncollected_tests.ts";

/** What the task says about its tests. */
export interface Intent {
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

/** The very same test still runs, though perhaps as the twin of a deleted duplicate. */
function livesOn(test: TestCase, after: Suite): boolean {
  const checksOf = ({ assertions }: TestCase): string =>
    assertions.filter(counts).map(({ text, reach }) => `${reach} ${text}`).join();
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
  fates: Map<Assertion, Fate>,
  held: boolean,
): Weakening[] {
  // Its checks may be of a style that is not recognised, so the test itself is the unit.
  if (test.assertions.length === 0 && !test.skipped && test.tokens.length > 0) {
    if (!next) return [weakeningOf(test, { kind: "removed", at: test })];
    return next.skipped ? [weakeningOf(test, { kind: "skipped", at: next })] : [];
  }
  // A test that keeps one of its expectations still stands for its rule, though a message may be new.
  // So does one whose count follows a new set-up.
  const hasNewSteps = next?.steps.join() !== test.steps.join();
  const stands = (old: Assertion): boolean =>
    fates.get(old)?.kind === "kept" || (hasNewSteps && old.subject.at(-1) === "length");
  const overturned = held && !test.assertions.some(stands);
  return test.assertions.filter(counts).flatMap((old) => {
    const fate = fates.get(old);
    if (!fate) return [weakeningOf(test, { kind: "removed", at: old, part: old.text })];
    if (fate.kind === "kept" || (fate.kind === "changed" && !overturned)) return [];
    const became = fate.kind === "skipped" ? undefined : fate.by.text;
    return [weakeningOf(test, { kind: fate.kind, at: fate.by, part: old.text, became })];
  });
}

async function findWeakenings(files: TestChange, intent: Intent): Promise<Weakening[] | null> {
  const before = await readSuite(files.before);
  const after = withoutUncollected({ before, after: await readSuite(files.after) }, files);
  const wasChanged = (path: string): boolean =>
    files.before.has(path) && files.before.get(path) !== files.after.get(path);
  if ([...before.unreadable, ...after.unreadable].some(wasChanged)) return null;
  const matches = matchTests(before.tests, after.tests);
  const fates = fatesOf(before, after, matches);
  const successors = new Set(matches.successors.values());
  const added = after.tests.filter((test) => !successors.has(test));
  const weakened = before.tests.filter((test) =>
    !isListed(test, intent.meantToChange) && !livesOn(test, after)
  )
    .flatMap((old) => {
      const next = matches.successors.get(old);
      const rows = next ? droppedRows({ old, next }, { added, suites: { before, after } }) : [];
      return [
        ...weakeningsIn(old, next, fates, isListed(old, intent.meantToHold)),
        ...rows.map((row) =>
          weakeningOf(old, { kind: "removed", at: row, part: `the row ${row.text}` })
        ),
      ];
    });
  const focused = after.focused.filter(({ title }) =>
    !before.focused.some((old) => old.title === title)
  );
  const marked = focused.map(({ file, line, title }) => {
    const detail = `${JSON.stringify(title)} is marked .only`;
    return { finding: { kind: "only", file, line, detail }, subject: `${file} ${detail}` };
  });
  return [...weakened, ...marked];
}

function isGone({ finding }: Weakening): boolean {
  return finding.kind === "removed" || finding.kind === "skipped";
}

/** An assertion that the reference does without is free. One that it only loosens must stay in some form. */
function excuses(theirs: Weakening, ours: Weakening): boolean {
  return theirs.subject === ours.subject && (isGone(theirs) || !isGone(ours));
}

/**
 * One finding for each assertion that was removed, skipped or loosened, each row that a table lost, and each new `.only`,
 * unless the reference solution's change does the same. That is read only if there is something to excuse.
 * A removal has its line in the earlier file. Null if a changed file does not parse.
 */
export async function findWeakenedTests(
  files: TestChange,
  intent: Intent,
  referenceChange?: () => Promise<TestChange | null>,
): Promise<CodeFinding[] | null> {
  const ours = await findWeakenings(files, intent);
  if (ours === null) return null;
  const reference = ours.length > 0 && await referenceChange?.();
  const theirs = reference ? await findWeakenings(reference, intent) : null;
  return beyondReference(ours, theirs ?? [], excuses).map(({ finding }) => finding);
}
