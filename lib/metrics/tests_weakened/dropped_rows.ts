import type { Suite, TestCase } from "./reading/test_case.ts";
import { isValueToken } from "./reading/syntax.ts";
import type { Row } from "./reading/table.ts";

function rowsRunBy({ assertions }: TestCase): Row[] {
  return [
    ...new Set(assertions.flatMap(({ table, disabled }) => disabled ? [] : table?.rows ?? [])),
  ];
}

/**
 * The rows that a test's table lost. A row that was edited or replaced is not lost, and nor is one whose values are
 * in one of the `added` tests, or in the test code as often as before. A table that is no longer an array cannot be compared.
 */
export function droppedRows(
  change: { old: TestCase; next: TestCase },
  { added, suites }: { added: readonly TestCase[]; suites: { before: Suite; after: Suite } },
): Row[] {
  const [before, after] = [rowsRunBy(change.old), rowsRunBy(change.next)];
  if (after.length === 0 || after.some(({ text }) => text.startsWith("..."))) return [];
  const without = (rows: Row[], others: Row[]): Row[] =>
    rows.filter((row) => !others.some((other) => other.tokens.join() === row.tokens.join()));
  const hasMoved = ({ tokens }: Row): boolean => {
    const values = tokens.filter(isValueToken);
    const telling = values.length > 0 ? values : tokens;
    const timesIn = (suite: Suite, token: string): number =>
      suite.tokens.filter((other) => other === token).length;
    return telling.every((token) =>
      timesIn(suites.after, token) >= timesIn(suites.before, token)
    ) ||
      added.some((test) => !test.skipped && telling.every((token) => test.tokens.includes(token)));
  };
  return without(before, after).filter((row) => !hasMoved(row)).slice(
    without(after, before).length,
  );
}
