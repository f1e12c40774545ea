// Ways to build a table that several sections share.

import type { Cell } from "../../analysis/summaries/cells.ts";
import type { Block, Table } from "../document.ts";
import { armName, NONE } from "../figures.ts";
import type { ReportInput } from "./input.ts";

type TableParts = Omit<Table, "kind">;

/** The table without the columns in which nothing was measured. None if it has no row. */
export function measuredTable(table: TableParts): Table[] {
  if (table.rows.length === 0) return [];
  const isKept = table.head.map((_, i) =>
    i < table.textColumns || table.rows.some((row) => row[i] !== NONE)
  );
  const kept = <T>(row: T[]): T[] => row.filter((_, i) => isKept[i]);
  return [{ ...table, kind: "table", head: kept(table.head), rows: table.rows.map(kept) }];
}

/** Rows from each cell in turn, led by its task and arm. */
export function tableByCell(
  cells: readonly Cell[],
  table: Omit<TableParts, "rows">,
  rowsOf: (cell: Cell) => string[][],
): Table[] {
  return measuredTable({
    ...table,
    head: ["task", "config", ...table.head],
    textColumns: table.textColumns + 2,
    rows: cells.flatMap((cell) => rowsOf(cell).map((row) => [cell.task, armName(cell), ...row])),
  });
}

/** The cells to list: one for each task and arm, or with many tasks one for each arm. */
export function listedCells({ results, overAllTasks, hasManyTasks }: ReportInput): Cell[] {
  return hasManyTasks ? overAllTasks : results.cells;
}

/** For blocks that grow with the number of tasks. */
export function foldedIfMany(input: ReportInput, summary: string, blocks: Block[]): Block[] {
  return input.hasManyTasks && blocks.length > 0 ? [{ kind: "folded", summary, blocks }] : blocks;
}
