import type { Suite, TestCase } from "./reading/test_case.ts";
import { isValueToken } from "./reading/syntax.ts";
import type { Row } from "./reading/table.ts";
import { holdsAll } from "./compare_assertions.ts";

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
export function droppedRows(test: { old: TestCase; next: TestCase }, change: SuiteChange): Row[] {
  const before = rowsRunBy(test.old);
  const after = rowsRunBy(test.next);
  const isPlainArray = after.length > 0 && !after.some(({ text }) => text.startsWith("..."));
  if (!isPlainArray) return [];
  const gone = without(before, after).filter((row) => !hasMoved(row, change));
  // Each new row may have replaced one that is gone.
  return gone.slice(without(after, before).length);
}
