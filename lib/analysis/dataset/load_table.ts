import { sum } from "../../stats/summary.ts";
import { UsageError } from "../../system/errors.ts";
import { unknownName } from "../../system/suggest.ts";
import { cellKey, type Dataset, entryKey, type Excluded, type Run } from "./dataset.ts";
import { readTable, type TableRow } from "./table_layout.ts";
import { CellReader, saysNothing } from "./table_values.ts";

/** The words of runs.csv. Any other, such as `success`, is refused: a guess would drop runs or invent them. */
const STATUSES = [
  ...["scored", "blocked", "invalid", "interrupted", "unfinished"],
  ...["damaged", "duplicate", "set aside", "other tag", "rehearsal", "live"],
];

/** `Bare` and `bare` are one config. It keeps a known spelling, or else its first. */
function speller(known: readonly string[]): (name: string) => string {
  const spellings = new Map(known.map((name) => [name.toLowerCase(), name]));
  return (name) => {
    const folded = name.toLowerCase().replace(/\s+/g, " ");
    if (!spellings.has(folded)) spellings.set(folded, name);
    return spellings.get(folded)!;
  };
}

const TOTAL = /^((grand )?totals?|sum|mean|average):?$/i;

/** A task may be called `total`, so a row that also names a config must add that config's other rows up. */
function isTotal(row: TableRow, read: CellReader): boolean {
  const { task = "", config = "", run = "" } = row.cells;
  if (!task || !config) return TOTAL.test(task + config || run);
  if (!TOTAL.test(task)) return false;
  const others = read.table.rows.filter(({ cells }) =>
    cells.config === config && !TOTAL.test(cells.task ?? "")
  );
  const [stated, added] = [
    read.number(row, "usd") ?? NaN,
    sum(others.map((other) => read.number(other, "usd") ?? 0)),
  ];
  return others.length > 1 &&
    [added, added / others.length].some((usd) => Math.abs(usd - stated) <= 0.005);
}

function capsOf({ cells: { caps = "" } }: TableRow): string[] {
  return saysNothing(caps) ? [] : caps.split(/[\s,;]+/).filter(Boolean);
}

function repOf(row: TableRow, read: CellReader): number | null {
  const rep = read.number(row, "rep");
  return rep === null || Number.isSafeInteger(rep)
    ? rep
    : read.refuse(row, "rep", "Write a whole number.");
}

function measures(row: TableRow, read: CellReader): Omit<Run, "id" | "task" | "config" | "rep"> {
  return {
    passed: read.yesOrNo(row, "passed") ??
      read.refuse(
        row,
        "passed",
        "Write true or false; a run with no outcome needs a status column saying invalid.",
      ),
    agent: row.cells.agent || null,
    agent_version: row.cells.agent_version || null,
    model: row.cells.model || null,
    usd: read.number(row, "usd"),
    usd_list: read.number(row, "usd_list"),
    usd_po: read.number(row, "usd_po"),
    usd_is_lower_bound: read.yesOrNo(row, "usd_is_lower_bound") ?? false,
    tokens: read.number(row, "tokens"),
    output_tokens: read.number(row, "output_tokens"),
    wall_s: read.number(row, "wall_s"),
    turns: read.number(row, "turns"),
    caps: capsOf(row),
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
    throw new UsageError(
      `${read.table.path}:${row.line}: ${problem}. If the column means something else, rename it.`,
    );
  }
  const [usd, usd_po] = [read.number(row, "usd"), read.number(row, "usd_po")];
  return { rep: repOf(row, read), status, cause: row.cells.cause || null, usd, usd_po };
}

/** Runs made anywhere, one a row. Without a rep column, a config's rows on a task count up from 1. */
export async function loadTable(
  path: string,
  known: { tasks: string[]; configs: string[] },
): Promise<Dataset> {
  const read: CellReader = new CellReader(await readTable(path));
  const dataset: Dataset = { runs: [], excluded: [], rehearsal: false, tag: null, table: path };
  const [spellTask, spellConfig] = [speller(known.tasks), speller(known.configs)];
  const lastRep = new Map<string, number>();
  const lineOf = new Map<string, number>();
  for (const row of read.table.rows.filter((row) => !isTotal(row, read))) {
    const id = row.cells.run && !/^\d+$/.test(row.cells.run) ? row.cells.run : `line ${row.line}`;
    const [task, config] = [spellTask(row.cells.task!), spellConfig(row.cells.config!)];
    const excluded = excludedRow(row, read);
    if (excluded) {
      dataset.excluded.push({ id, task: task || null, config: config || null, ...excluded });
      continue;
    }
    if (!task || !config) {
      read.refuse(row, task ? "config" : "task", "Fill it in, or remove the row if it is no run.");
    }
    const rep = repOf(row, read) ?? (lastRep.get(cellKey({ task, config })) ?? 0) + 1;
    const run = { id, task, config, rep, ...measures(row, read) };
    const earlier = lineOf.get(entryKey(run));
    if (earlier) {
      read.refuse(
        row,
        "rep",
        `Line ${earlier} has the same task, config and rep. Renumber or remove one.`,
      );
    }
    const named = row.cells.run && !row.cells.rep
      ? `${cellKey(run)} ${row.cells.run}`
      : `${row.line}`;
    const twin = lineOf.get(named);
    if (twin) {
      read.refuse(
        row,
        "run",
        `Line ${twin} is the same run. Remove one, or number them in a rep column.`,
      );
    }
    const rehearsal = read.yesOrNo(row, "rehearsal") ?? false;
    if (dataset.runs.length > 0 && rehearsal !== dataset.rehearsal) {
      read.refuse(
        row,
        "rehearsal",
        "The rows above differ, and rehearsals are never pooled with live runs. Split them.",
      );
    }
    dataset.rehearsal = rehearsal;
    lastRep.set(cellKey(run), rep);
    lineOf.set(entryKey(run), row.line).set(named, row.line);
    dataset.runs.push(run);
  }
  if (dataset.runs.length === 0) {
    throw new UsageError(`${path}: no scored run below the header. Add one row a run.`);
  }
  return dataset;
}
