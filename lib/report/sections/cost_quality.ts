import type { Figures } from "../../analysis/summaries/cells.ts";
import { percent } from "../../system/wording.ts";
import { costQualityCharts } from "../charts/cost_quality.ts";
import { type Block, onlyIn, type Section, type Table } from "../document.ts";
import { wordsOf } from "../draw/text.ts";
import { armName, decimal, money, NONE, show, time, tokenCount } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { measuredTable } from "./tables.ts";

const MOST_ARMS_BESIDE_CHART = 3;

type Column = [head: string, text: (figures: Figures) => string];

function passRate({ pass_rate, low, high }: Figures): string {
  return `${percent(pass_rate)} (${percent(low)}–${percent(high)})`;
}

function spend(usd: number | null, { usd_is_lower_bound }: Figures): string {
  return usd_is_lower_bound && usd !== null ? `≥${money(usd)}` : money(usd);
}

function figureColumns(k: number): Column[] {
  const reliability: Column[] = [
    [`pass@${k}`, ({ pass_at_k }) => show(pass_at_k, percent)],
    [`pass^${k}`, ({ pass_all_k }) => show(pass_all_k, percent)],
  ];
  return [
    ["passed", ({ passes, n }) => `${passes}/${n}`],
    ["rate (95%)", passRate],
    ...k > 1 ? reliability : [],
    ["$/run", (figures) => spend(figures.usd, figures)],
    ["$/success", (figures) => spend(figures.usd_per_success, figures)],
    ["PO $", ({ usd_po }) => money(usd_po)],
    ["tokens", ({ tokens }) => tokenCount(tokens)],
    ["time", ({ wall_s }) => time(wall_s)],
    ["turns", ({ turns }) => show(turns, (mean) => mean.toFixed(1))],
    ["capped", ({ capped }) => capped === 0 ? NONE : `${capped}`],
    ["denials", ({ denials }) => denials ? decimal(denials) : NONE],
  ];
}

function figureNote(k: number): string {
  const means = "Figures are those of the mean run, each task counting equally. " +
    "$/success is the spend of all runs over the passes.";
  if (k <= 1) return means;
  return `${means} pass@${k} is the chance that one of ${k} runs passes, ` +
    `and pass^${k} that all do.`;
}

function figuresTable<F extends Figures>(
  rows: readonly F[],
  { k, head, namesOf }: { k: number; head: string[]; namesOf: (row: F) => string[] },
): Table {
  const columns = figureColumns(k);
  const [table] = measuredTable({
    note: figureNote(k),
    head: [...head, ...columns.map(([name]) => name)],
    textColumns: head.length,
    rows: rows.map((row) => [...namesOf(row), ...columns.map(([, text]) => text(row))]),
  });
  return table;
}

/** A column for each row, which fits beside the chart and on a phone. */
function transposed(table: Table): Table {
  const [head, ...rows] = table.head.map((name, i) => [name, ...table.rows.map((row) => row[i])]);
  return { ...table, head: head.map(wordsOf), textColumns: 1, rows };
}

export function costQualitySection(input: ReportInput): Section | null {
  if (input.runs.length === 0) return null;
  const { cells, configs: arms, k } = input.results;
  const chart = costQualityCharts(input);
  const byArm = figuresTable(arms, {
    k,
    head: ["config", "tasks"],
    namesOf: (arm) => [armName(arm), `${arm.tasks.length}`],
  });
  const blocks: Block[] = [];
  if (arms.length > MOST_ARMS_BESIDE_CHART) blocks.push(chart, byArm);
  else {
    blocks.push(
      { kind: "columns", formats: ["html"], left: [chart], right: [transposed(byArm)] },
      ...onlyIn(["markdown", "terminal"], [byArm]),
    );
  }
  // With one task for each arm, a table by task would say the same again.
  if (cells.length > arms.length) {
    const byCell = figuresTable(cells, {
      k,
      head: ["task", "config"],
      namesOf: (cell) => [cell.task, armName(cell)],
    });
    blocks.push({ kind: "folded", summary: "By task and config", blocks: [byCell] });
  }
  return { kind: "section", id: "cost-quality", title: "Cost against quality", blocks };
}
