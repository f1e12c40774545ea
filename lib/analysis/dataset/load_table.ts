import { sum } from "../../stats/summary.ts";
import { FAILURES } from "../../store/score.ts";
import { UsageError } from "../../system/errors.ts";
import { unknownName } from "../../system/suggest.ts";
import {
  cellKey,
  type Dataset,
  type Entry,
  entryKey,
  type Excluded,
  type Run,
  type Spend,
} from "./dataset.ts";
import { type Column, readTable, type Table, type TableRow } from "./table_layout.ts";

const YES =
  /^(true|1([.,]0+)?|yes|y|t|pass|passed|wahr|vrai|verdadero|verdadeiro|vero|waar|[✓✔✅])$/i;
const NO = /^(false|0([.,]0+)?|no|n|f|fail|failed|falsch|faux|falso|onwaar|[✗✘❌])$/i;
const UNKNOWN = /^(|[-–—]|#?n\/?a|nan|null|none|unknown)$/i;
const FRACTIONAL: readonly Column[] = ["usd", "usd_list", "usd_po", "wall_s"];

function saysNothing(cell: string): boolean {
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
class CellReader {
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

/** The words of runs.csv. Any other is refused, since a guess would drop runs or invent them. */
const STATUSES = [
  "scored",
  "blocked",
  "invalid",
  "interrupted",
  "unfinished",
  "damaged",
  "duplicate",
  "set aside",
  "other tag",
  "rehearsal",
  "live",
];

/** `Bare` and `bare` are one name. A known spelling is kept, or else the first one seen. */
function speller(known: readonly string[]): (name: string) => string {
  const spellings = new Map(known.map((name) => [name.toLowerCase(), name]));
  return (name) => {
    const folded = name.toLowerCase().replace(/\s+/g, " ");
    if (!spellings.has(folded)) spellings.set(folded, name);
    return spellings.get(folded)!;
  };
}

const TOTAL = /^((grand )?totals?|sum|mean|average):?$/i;

/**
 * Whether a row sums up others. A real task may be called `total`, so a row that also names an arm
 * is a total only if its dollars are the sum or the mean of that arm's other rows.
 */
function isTotal(row: TableRow, read: CellReader): boolean {
  const { task = "", config = "", run = "" } = row.cells;
  if (!task || !config) return TOTAL.test(task + config || run);
  if (!TOTAL.test(task)) return false;
  const others = read.table.rows.filter(({ cells }) =>
    cells.config === config && !TOTAL.test(cells.task ?? "")
  );
  const stated = read.number(row, "usd") ?? NaN;
  const added = sum(others.map((other) => read.number(other, "usd") ?? 0));
  const isStated = (usd: number): boolean => Math.abs(usd - stated) <= 0.005;
  return others.length > 1 && (isStated(added) || isStated(added / others.length));
}

function namesIn(cell = ""): string[] {
  return saysNothing(cell) ? [] : cell.split(/[\s,;]+/).filter(Boolean);
}

function repOf(row: TableRow, read: CellReader): number | null {
  const rep = read.number(row, "rep");
  if (rep === null || Number.isSafeInteger(rep)) return rep;
  return read.refuse(row, "rep", "Write a whole number.");
}

function spendOf(row: TableRow, read: CellReader): Spend {
  return {
    usd: read.number(row, "usd"),
    usd_po: read.number(row, "usd_po"),
    usd_is_lower_bound: read.yesOrNo(row, "usd_is_lower_bound") ?? false,
  };
}

function outcomeOf(row: TableRow, read: CellReader): Omit<Run, "id" | keyof Entry> {
  const advice = "Write true or false; a run with no outcome needs a status column saying invalid.";
  return {
    passed: read.yesOrNo(row, "passed") ?? read.refuse(row, "passed", advice),
    agent: row.cells.agent || null,
    agent_version: row.cells.agent_version || null,
    model: row.cells.model || null,
    ...spendOf(row, read),
    usd_list: read.number(row, "usd_list"),
    tokens: read.number(row, "tokens"),
    output_tokens: read.number(row, "output_tokens"),
    wall_s: read.number(row, "wall_s"),
    turns: read.number(row, "turns"),
    caps: namesIn(row.cells.caps),
    failure: FAILURES.find((failure) => failure === row.cells.failure) ?? null,
    labels: namesIn(row.cells.labels),
    stored: null,
  };
}

function excludedRow(
  row: TableRow,
  read: CellReader,
): Omit<Excluded, "id" | "task" | "config"> | null {
  const status = row.cells.status?.toLowerCase() || "scored";
  if (status === "scored") return null;
  if (!STATUSES.includes(status)) {
    const problem = unknownName("status", status, STATUSES);
    const place = `${read.table.path}:${row.line}`;
    throw new UsageError(`${place}: ${problem}. If the column means something else, rename it.`);
  }
  return { rep: repOf(row, read), status, cause: row.cells.cause || null, ...spendOf(row, read) };
}

/** A bare number in the run column names nothing, so the line stands in for it. */
function idOf({ cells: { run }, line }: TableRow): string {
  return run && !/^\d+$/.test(run) ? run : `line ${line}`;
}

/** Gives a check that refuses a row whose run an earlier row holds. */
function duplicateCheck(read: CellReader): (row: TableRow, run: Entry) => void {
  const lineOf = new Map<string, number>();
  return (row, run) => {
    const sameRep = lineOf.get(entryKey(run));
    if (sameRep) {
      const advice = `Line ${sameRep} has the same task, config and rep. Renumber or remove one.`;
      read.refuse(row, "rep", advice);
    }
    lineOf.set(entryKey(run), row.line);

    // Without a rep, only its name can show that a run is there twice.
    if (!row.cells.run || row.cells.rep) return;
    const name = `${cellKey(run)} ${row.cells.run}`;
    const sameName = lineOf.get(name);
    if (sameName) {
      const advice =
        `Line ${sameName} is the same run. Remove one, or number them in a rep column.`;
      read.refuse(row, "run", advice);
    }
    lineOf.set(name, row.line);
  };
}

/** Runs made anywhere, one a row. Without a rep column, an arm's rows on a task count from 1. */
export async function loadTable(
  path: string,
  known: { tasks: string[]; arms: string[] },
): Promise<Dataset> {
  const read: CellReader = new CellReader(await readTable(path));
  const dataset: Dataset = { runs: [], excluded: [], rehearsal: false, tag: null, table: path };
  const spellTask = speller(known.tasks);
  const spellArm = speller(known.arms);
  const refuseDuplicate = duplicateCheck(read);
  const lastRep = new Map<string, number>();

  for (const row of read.table.rows.filter((row) => !isTotal(row, read))) {
    const id = idOf(row);
    const task = spellTask(row.cells.task!);
    const arm = spellArm(row.cells.config!);
    const excluded = excludedRow(row, read);
    if (excluded) {
      dataset.excluded.push({ id, task: task || null, config: arm || null, ...excluded });
      continue;
    }
    if (!task || !arm) {
      read.refuse(row, task ? "config" : "task", "Fill it in, or remove the row if it is no run.");
    }

    const cell = cellKey({ task, arm });
    const rep = repOf(row, read) ?? (lastRep.get(cell) ?? 0) + 1;
    lastRep.set(cell, rep);
    const run = { id, task, arm, rep, ...outcomeOf(row, read) };
    refuseDuplicate(row, run);

    const rehearsal = read.yesOrNo(row, "rehearsal") ?? false;
    if (dataset.runs.length > 0 && rehearsal !== dataset.rehearsal) {
      const advice =
        "The rows above differ, and rehearsals are never pooled with live runs. Split them.";
      read.refuse(row, "rehearsal", advice);
    }
    dataset.rehearsal = rehearsal;
    dataset.runs.push(run);
  }
  if (dataset.runs.length === 0) {
    throw new UsageError(`${path}: no scored run below the header. Add one row a run.`);
  }
  return dataset;
}
