import { UsageError } from "../../system/errors.ts";
import { readUserText } from "../../system/user_text.ts";

export const REQUIRED_COLUMNS = ["task", "config", "passed", "usd"] as const;
const OPTIONAL_COLUMNS = [
  ...["run", "rep", "status", "cause", "rehearsal", "agent", "agent_version", "model", "caps"],
  ...["usd_list", "usd_po", "usd_is_lower_bound", "tokens", "output_tokens", "wall_s", "turns"],
] as const;
export type Column = typeof REQUIRED_COLUMNS[number] | typeof OPTIONAL_COLUMNS[number];
const COLUMNS: readonly string[] = [...REQUIRED_COLUMNS, ...OPTIONAL_COLUMNS];

export interface TableRow {
  line: number;
  /** Trimmed; absent where the column is. */
  cells: Partial<Record<Column, string>>;
}

export interface Table {
  path: string;
  delimiter: string;
  rows: TableRow[];
}

/** A title and notes may stand above the header, but not pages of them. */
const HEADER_WITHIN_ROWS = 100;

function tidy(cell: string): string {
  // A space before a quoted cell hides its quotes from the parser; the apostrophe is a spreadsheet's guard.
  return cell.normalize("NFKC").replace(/[\u200b\ufeff]/g, "").trim().replace(/^=?"([^"]*)"$/, "$1")
    .replace(/^'(?=[=+\-@])/, "").trim();
}

/** `Wall (s)` is `wall_s`, and `USD ($)` is `usd`. */
function columnName(cell: string): string {
  return cell.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
}

function missingFrom(row: readonly string[]): string[] {
  const names = row.map(columnName);
  return REQUIRED_COLUMNS.filter((column) => !names.includes(column));
}

function isNote(cells: readonly string[]): boolean {
  const filled = cells.filter(Boolean);
  return filled.length === 0 || (filled.length === 1 && /^(#|```)/.test(filled[0]));
}

function rowsBelow(path: string, grid: readonly string[][], headerAt: number): TableRow[] {
  const names = grid[headerAt].map(columnName);
  const width = names.findLastIndex(Boolean) + 1;
  const rows: TableRow[] = [];
  let next = 1;
  grid.forEach((raw, index) => {
    const line = next;
    next += raw.join("").split("\n").length;
    const cells = raw.map(tidy);
    if (index < headerAt || isNote(cells)) return;
    if (index === headerAt) {
      const twice = names.find((name, i) => COLUMNS.includes(name) && names.indexOf(name) < i);
      if (twice) {
        throw new UsageError(
          `${path}:${line}: two columns are named ${twice}. Rename or remove one.`,
        );
      }
      return;
    }
    if (names.every((name, i) => name === columnName(cells[i] ?? ""))) return;
    if (cells.slice(width).some(Boolean)) {
      throw new UsageError(
        `${path}:${line}: more cells than the header's ${width}. ` +
          "Name the extra column, or put quotes around a value that holds the separator, such as a decimal comma.",
      );
    }
    const named = names.flatMap((name, i) =>
      COLUMNS.includes(name) ? [[name, cells[i] ?? ""]] : []
    );
    rows.push({ line, cells: Object.fromEntries(named) });
  });
  return rows;
}

/** Finds the separator and the header by looking for the columns that every table must have. */
export async function readTable(path: string): Promise<Table> {
  const text = readUserText(path);
  if (text.startsWith("PK\x03\x04") || text.includes("\0")) {
    throw new UsageError(
      `${path}: is not a text file. If it is a workbook, save the sheet as CSV.`,
    );
  }
  const { default: Papa } = await import("papaparse");
  let missing: string[] = [...REQUIRED_COLUMNS];
  for (const delimiter of [",", ";", "\t", "|"]) {
    const { data, errors }: { data: string[][]; errors: { type: string; index: number }[] } = Papa
      .parse(text, {
        delimiter,
        newline: "\n",
      });
    const gaps = data.slice(0, HEADER_WITHIN_ROWS).map(missingFrom);
    missing = gaps.reduce((best, gap) => gap.length < best.length ? gap : best, missing);
    if (missing.length > 0) continue;
    const quote = errors.find((error) => error.type === "Quotes");
    if (quote) {
      const line = text.slice(0, quote.index).split("\n").length;
      throw new UsageError(
        `${path}:${line}: a quote is not closed where its cell ends. Close it, or double it.`,
      );
    }
    return {
      path,
      delimiter,
      rows: rowsBelow(path, data, gaps.findIndex((gap) => gap.length === 0)),
    };
  }
  throw new UsageError(
    `${path}: no header row with ${missing.join(", ")}. The columns ${
      REQUIRED_COLUMNS.join(",")
    } must all be there.`,
  );
}
