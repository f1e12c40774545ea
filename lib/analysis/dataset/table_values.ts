import { UsageError } from "../../system/errors.ts";
import type { Column, Table, TableRow } from "./table_layout.ts";

const YES =
  /^(true|1([.,]0+)?|yes|y|t|pass|passed|wahr|vrai|verdadero|verdadeiro|vero|waar|[✓✔✅])$/i;
const NO = /^(false|0([.,]0+)?|no|n|f|fail|failed|falsch|faux|falso|onwaar|[✗✘❌])$/i;
const UNKNOWN = /^(|[-–—]|#?n\/?a|nan|null|none|unknown)$/i;
const FRACTIONAL: readonly Column[] = ["usd", "usd_list", "usd_po", "wall_s"];

export function saysNothing(cell: string): boolean {
  return NO.test(cell) || UNKNOWN.test(cell);
}

type Mark = "." | ",";

const CURRENCY = /^(us\$|\$|usd)|(us\$|\$|usd)$/i;
/** As in `1 234` and `1'234`. */
const THOUSANDS_GAP = /[\s'’](?=\d{3}(\D|$))/g;

function digitsOf(cell: string): string {
  return cell.replace(CURRENCY, "").trim().replace(THOUSANDS_GAP, "");
}

/** The value if `mark` is the decimal mark and the other groups thousands; else null. */
function readWith(digits: string, mark: Mark): number | null {
  const group = mark === "." ? "," : ".";
  const shape = new RegExp(
    `^\\+?(\\d*|[1-9]\\d{0,2}([${group}]\\d{3})+)([${mark}]\\d*)?(e[-+]?\\d+)?$`,
    "i",
  );
  const value = Number(digits.replaceAll(group, "").replace(mark, "."));
  return shape.test(digits) && /\d/.test(digits) && Number.isFinite(value) ? value : null;
}

/** The decimal mark that the table's unambiguous numbers agree on. */
function decimalMark({ rows, delimiter }: Table): { mark: Mark | null; isGuess: boolean } {
  const seen = new Set<Mark>();
  for (const { cells } of rows) {
    for (const column of FRACTIONAL) {
      const digits = digitsOf(cells[column] ?? "");
      const fits = ([".", ","] as const).filter((mark) => readWith(digits, mark) !== null);
      if (fits.length === 1) seen.add(fits[0]);
    }
  }
  if (seen.size > 0) return { mark: seen.size === 1 ? [...seen][0] : null, isGuess: false };
  return { mark: delimiter === "," ? "." : null, isGuess: true };
}

/** Reads cells as spreadsheets write them, and refuses what could mean two things. */
export class CellReader {
  readonly #decimal: ReturnType<typeof decimalMark>;

  constructor(readonly table: Table) {
    this.#decimal = decimalMark(table);
  }

  refuse(row: TableRow, column: Column, advice: string): never {
    const cell = row.cells[column] ? JSON.stringify(row.cells[column]!.slice(0, 60)) : "empty";
    throw new UsageError(`${this.table.path}:${row.line}: ${column} is ${cell}. ${advice}`);
  }

  yesOrNo(row: TableRow, column: Column): boolean | null {
    const cell = row.cells[column] ?? "";
    if (YES.test(cell)) return true;
    if (NO.test(cell)) return false;
    if (UNKNOWN.test(cell)) return null;
    this.refuse(row, column, "Write true or false, 1 or 0, yes or no.");
  }

  number(row: TableRow, column: Column): number | null {
    if (UNKNOWN.test(row.cells[column] ?? "")) return null;
    const digits = digitsOf(row.cells[column]!);
    const byPoint = readWith(digits, ".");
    const byComma = readWith(digits, ",");
    if (byPoint === null && byComma === null) {
      const kind = column.startsWith("usd") ? "US dollars" : "a number";
      const advice = `Write ${kind}, not below 0, or leave the cell empty if it is unknown.`;
      this.refuse(row, column, advice);
    }
    if (byPoint === null || byComma === null || byPoint === byComma) return byPoint ?? byComma;

    // What is left reads both ways, as 1,234 does.
    const small = Math.min(byPoint, byComma);
    const large = Math.max(byPoint, byComma);
    // A count is whole, which rules the small reading out, except in a number such as 12.000.
    if (!FRACTIONAL.includes(column) && !/[.,]000$/.test(digits)) return large;
    const { mark, isGuess } = this.#decimal;
    const isMarkClear = mark !== null && !(isGuess && digits.includes(","));
    if (isMarkClear) return mark === "." ? byPoint : byComma;
    const advice =
      `That could be ${small} or ${large}. Write ${digits}0 for the first, or ${large}.`;
    this.refuse(row, column, advice);
  }
}
