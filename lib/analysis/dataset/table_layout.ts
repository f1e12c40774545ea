import { UsageError } from "../../system/errors.ts";
import { readUserText } from "../../system/user_text.ts";

export const REQUIRED_COLUMNS = ["task", "config", "passed", "usd"] as const;
const OPTIONAL_COLUMNS = [
  "run",
  "rep",
  "status",
  "cause",
  "rehearsal",
  "agent",
  "agent_version",
  "model",
  "caps",
  "failure",
  "labels",
  "usd_list",
  "usd_po",
  "usd_is_lower_bound",
  "tokens",
  "output_tokens",
  "wall_s",
  "turns",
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

const INVISIBLE = /[\u200b\ufeff]/g;
/** The parser leaves quotes in place after a space, and in a spreadsheet's `="007"`. */
const LEFTOVER_QUOTES = /^=?"([^"]*)"$/;
/** A spreadsheet writes an apostrophe before text that looks like a formula. */
const FORMULA_GUARD = /^'(?=[=+\-@])/;

function tidy(cell: string): string {
  return cell.normalize("NFKC")
    .replace(INVISIBLE, "")
    .trim()
    .replace(LEFTOVER_QUOTES, "$1")
    .replace(FORMULA_GUARD, "")
    .trim();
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

/** A quoted cell may hold line breaks, so a row's line is not its index. */
function withLineNumbers(grid: readonly string[][]): { line: number; cells: string[] }[] {
  let next = 1;
  return grid.map((cells) => {
    const line = next;
    next += cells.join("").split("\n").length;
    return { line, cells };
  });
}

function rowsBelow(path: string, grid: readonly string[][], headerAt: number): TableRow[] {
  const [header, ...body] = withLineNumbers(grid).slice(headerAt);
  const names = header.cells.map(columnName);
  const twice = names.find((name, i) => COLUMNS.includes(name) && names.indexOf(name) < i);
  if (twice) {
    throw new UsageError(
      `${path}:${header.line}: two columns are named ${twice}. Rename or remove one.`,
    );
  }
  const width = names.findLastIndex(Boolean) + 1;
  return body.flatMap(({ line, cells: raw }) => {
    const cells = raw.map(tidy);
    const repeatsHeader = names.every((name, i) => name === columnName(cells[i] ?? ""));
    if (isNote(cells) || repeatsHeader) return [];
    if (cells.slice(width).some(Boolean)) {
      throw new UsageError(
        `${path}:${line}: more cells than the header's ${width}. Name the extra column, ` +
          "or put quotes around a value that holds the separator, such as a decimal comma.",
      );
    }
    const named = names.map((name, i) => [name, cells[i] ?? ""]);
    return { line, cells: Object.fromEntries(named.filter(([name]) => COLUMNS.includes(name))) };
  });
}

interface ParsedCsv {
  data: string[][];
  errors: { type: string; index: number }[];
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
  let fewestMissing: string[] = [...REQUIRED_COLUMNS];
  for (const delimiter of [",", ";", "\t", "|"]) {
    const { data, errors }: ParsedCsv = Papa.parse(text, { delimiter, newline: "\n" });
    const missingByRow = data.slice(0, HEADER_WITHIN_ROWS).map(missingFrom);
    for (const missing of missingByRow) {
      if (missing.length < fewestMissing.length) fewestMissing = missing;
    }
    const headerAt = missingByRow.findIndex((missing) => missing.length === 0);
    if (headerAt < 0) continue;

    const openQuote = errors.find((error) => error.type === "Quotes");
    if (openQuote) {
      const line = text.slice(0, openQuote.index).split("\n").length;
      throw new UsageError(
        `${path}:${line}: a quote is not closed where its cell ends. Close it, or double it.`,
      );
    }
    return { path, delimiter, rows: rowsBelow(path, data, headerAt) };
  }
  throw new UsageError(
    `${path}: no header row with ${fewestMissing.join(", ")}. ` +
      `The columns ${REQUIRED_COLUMNS.join(",")} must all be there.`,
  );
}
