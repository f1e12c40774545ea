import type { Cell } from "../../analysis/summaries/cells.ts";
import type { StageMean } from "../../analysis/summaries/stage_means.ts";
import { most } from "../../stats/summary.ts";
import { shortened } from "./scales.ts";
import { type Chart, type Charts, FILES, onlyIn, type Section, type Table } from "../document.ts";
import { armName, money, stageName, time, tokenCount } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { listedCells, tableByCell } from "./tables.ts";

const ROW_HEIGHT = 19;
const LABEL_WIDTH = 224;
const SPENDERS = { worker: "main thread", subagent: "subagents", po: "product owner" };

const QUANTITIES = [
  { field: "usd", unit: "dollars", format: money },
  { field: "wall_s", unit: "minutes", format: time },
] as const;

/** A heading for each arm, and under it a bar for each stage. */
function chartOf(cells: Cell[], { field, unit, format }: typeof QUANTITIES[number]): Chart {
  const headings: { cell: Cell; y: number }[] = [];
  const bars: { stage: StageMean; y: number; size: number }[] = [];
  const rowCount = (): number => headings.length + bars.length;
  for (const cell of cells) {
    headings.push({ cell, y: rowCount() });
    for (const stage of cell.stages) {
      bars.push({ stage, y: rowCount(), size: Math.max(0, stage[field] ?? 0) });
    }
  }
  const rows = Array.from({ length: rowCount() }, (_, y) => y);
  const atLeft = { y: "y", frameAnchor: "left", textAnchor: "start" } as const;

  const plot: Chart["plot"] = (Plot) => ({
    height: rows.length * ROW_HEIGHT + 4,
    marginLeft: LABEL_WIDTH,
    marginRight: 56,
    marginTop: 2,
    marginBottom: 2,
    color: { type: "identity" },
    x: { axis: null, domain: [0, most(bars.map(({ size }) => size)) || 1] },
    y: { axis: null, type: "band", domain: rows, padding: 0.22, round: false },
    marks: [
      Plot.text(headings, {
        ...atLeft,
        dx: -LABEL_WIDTH,
        fontWeight: 700,
        text: ({ cell }) => `${shortened(armName(cell), 44)}: ${format(cell[field])}`,
      }),
      Plot.text(bars, {
        ...atLeft,
        dx: 10 - LABEL_WIDTH,
        text: ({ stage }) => shortened(stageName(stage), 30),
      }),
      Plot.barX(bars, { x: "size", y: "y", fill: ({ stage }) => `var(--${stage.who})` }),
      Plot.text(bars, {
        x: "size",
        y: "y",
        dx: 4,
        textAnchor: "start",
        text: ({ stage }) => format(stage[field]),
      }),
    ],
  });
  return { caption: `${cells[0].task}: ${unit}`, description: `Mean ${unit} by stage`, plot };
}

/** `cells` holds one cell for each arm. */
function stageCharts(cells: readonly Cell[], note: string): Charts {
  const withStages = cells.filter((cell) => cell.stages.length > 0);
  return {
    kind: "charts",
    note,
    legend: Object.entries(SPENDERS).map(([who, name]) => ({ name, colour: `var(--${who})` })),
    charts: QUANTITIES.map((quantity) => chartOf(withStages, quantity)),
  };
}

const NOTE = "Means over all of a config's runs. A subagent's time runs beside its stage's. " +
  "The product owner is billed apart, and is in no config's cost.";

/** The ledger's three views, and what a row of each is called. */
const ROW_NAMES = { stages: "stage", commands: "command", phases: "phase" };

function stageRow(mean: StageMean): string[] {
  const { runs, usd, tokens, wall_s } = mean;
  return [stageName(mean), `${runs}`, money(usd), tokenCount(tokens), time(wall_s)];
}

function ledgerTable(cells: Cell[], view: keyof typeof ROW_NAMES, note?: string): Table[] {
  const table = {
    title: `By ${ROW_NAMES[view]}`,
    note,
    head: [ROW_NAMES[view], "runs", "$", "tokens", "time"],
    textColumns: 1,
    isCharted: true,
  };
  return tableByCell(cells, table, (cell) => cell[view].map(stageRow));
}

export function stagesSection(input: ReportInput): Section | null {
  const cells = listedCells(input);
  const tables = [
    ...ledgerTable(cells, "stages", NOTE),
    ...onlyIn(FILES, ledgerTable(cells, "commands")),
    ...ledgerTable(cells, "phases"),
  ];
  if (tables.length === 0) return null;
  return {
    kind: "section",
    id: "stages",
    title: "Dollars and minutes by stage",
    blocks: [stageCharts(input.overAllTasks, NOTE), ...tables],
  };
}
