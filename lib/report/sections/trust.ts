import { groupBy } from "../../system/collections.ts";
import type { Cell } from "../../analysis/summaries/cells.ts";
import { percent } from "../../system/wording.ts";
import type { MetricRow, Unit } from "../../metrics/metric.ts";
import { metricRows } from "../../metrics/summary.ts";
import { type Block, onlyIn, type Section, type Table } from "../document.ts";
import { armName, decimal, money, NONE, show, time } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { foldedIfMany, listedCells } from "./tables.ts";

const NOTE = "A feature is trusted if its probes pass, no earlier probe broke " +
  "and no test was weakened. These are means, and carry no verdict.";

const FORMATS: Record<Unit, (value: number) => string> = {
  number: decimal,
  share: percent,
  change: (share) => `${share < 0 ? "−" : "+"}${percent(Math.abs(share))}`,
  usd: money,
};

/** A mean over fewer than `allRuns` says over how many. */
function metricText({ value, unit = "number", runs }: MetricRow, allRuns: number): string {
  if (typeof value === "string") return value;
  const figures = [value].flat().map((figure) => show(figure, FORMATS[unit]));
  const count = runs !== undefined && runs < allRuns ? ` (n=${runs})` : "";
  return (figures.join(" → ") || NONE) + count;
}

/** A column for each cell. A row in which nothing was measured is left out. */
function trustRows(cells: readonly Cell[]): string[][] {
  const columns = cells.map((cell) => metricRows(cell.trust!));
  const rows = columns[0].map(({ label }, row) => [
    label,
    ...cells.map((cell, column) => metricText(columns[column][row], cell.n)),
  ]);
  const effort = cells.map((cell) => `${show(cell.turns, decimal)}, ${time(cell.wall_s)}`);
  const measured = rows.filter(([, ...texts]) => texts.some((text) => text !== NONE));
  return [...measured, ["turns, time", ...effort]];
}

/** Cost and trust share one table, so that neither is read alone. */
function trustTables(all: readonly Cell[]): Table[] {
  const byTask = groupBy(all.filter((cell) => cell.trust !== null), (cell) => cell.task);
  return [...byTask].map(([task, cells], index) => ({
    kind: "table",
    title: `Cost and trust on ${task}`,
    note: index === 0 ? NOTE : undefined,
    head: ["", ...cells.map(armName)],
    textColumns: 1,
    rows: trustRows(cells),
  }));
}

export function trustSection(input: ReportInput): Section | null {
  const blocks: Block[] = trustTables(listedCells(input));
  if (blocks.length === 0) return null;
  if (input.hasManyTasks) {
    const byTask = foldedIfMany(input, "Task by task", trustTables(input.results.cells));
    blocks.push(...onlyIn(["html"], byTask));
  }
  return { kind: "section", id: "trust", title: "Trust", blocks };
}
