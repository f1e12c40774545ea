import type { Figures } from "../../analysis/summaries/cells.ts";
import { percent } from "../../analysis/wording.ts";
import { costQualityCharts } from "../charts/cost_quality.ts";
import type { Block, Section } from "../document.ts";
import { armName, decimal, money, NONE, show, time, tokenCount } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { measuredTable } from "./tables.ts";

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
  const means = "Dollars, tokens, time, turns and denials are those of the mean run. " +
    "$/success is the spend of all runs over the passes.";
  if (k <= 1) return means;
  return `${means} pass@${k} is the chance that one of ${k} runs passes, ` +
    `and pass^${k} that all do.`;
}

function figureTables({ results }: ReportInput): Block[] {
  const { cells, configs: arms, k } = results;
  const columns = figureColumns(k);
  const heads = columns.map(([head]) => head);
  const figuresOf = (figures: Figures): string[] => columns.map(([, text]) => text(figures));
  const byCell = measuredTable({
    note: figureNote(k),
    head: ["task", "config", ...heads],
    textColumns: 2,
    rows: cells.map((cell) => [cell.task, armName(cell), ...figuresOf(cell)]),
  });
  // With one task for each arm, a table by arm would say the same again.
  if (cells.length === arms.length) return byCell;
  const byArm = measuredTable({
    note: `${figureNote(k)} Each task counts equally. Rows that cover different tasks do not compare.`,
    head: ["config", "tasks", ...heads],
    textColumns: 1,
    rows: arms.map((arm) => [armName(arm), `${arm.tasks.length}`, ...figuresOf(arm)]),
  });
  return [...byArm, { kind: "folded", summary: "By task and config", blocks: byCell }];
}

export function costQualitySection(input: ReportInput): Section | null {
  if (input.runs.length === 0) return null;
  return {
    kind: "section",
    id: "cost-quality",
    title: "Cost against quality",
    blocks: [costQualityCharts(input), ...figureTables(input)],
  };
}
