import type { Cell } from "../../analysis/summaries/cells.ts";
import type { StageMean } from "../../analysis/summaries/stage_means.ts";
import { stageCharts } from "../charts/stages.ts";
import { FILES, onlyIn, type Section, type Table } from "../document.ts";
import { money, stageName, time, tokenCount } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { listedCells, tableByCell } from "./tables.ts";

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
