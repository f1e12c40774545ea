import type { Cell } from "../../analysis/summaries/cells.ts";
import { percent } from "../../system/wording.ts";
import { FILES, onlyIn, type Section, type Table } from "../document.ts";
import { show } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { listedCells, tableByCell } from "./tables.ts";

function conformanceTable(cells: readonly Cell[]): Table[] {
  const table = {
    title: "Conformance",
    note: "Whether each workflow did what it promises. " +
      "The rate leaves out runs in which a rule was not observable.",
    head: ["rule", "rate", "held", "broken", "not observable"],
    textColumns: 1,
  };
  const rowsOf = ({ conformance }: Cell): string[][] =>
    conformance.map(({ rule, rate, held, broken, not_observable }) => {
      return [rule, show(rate, percent), `${held}`, `${broken}`, `${not_observable}`];
    });
  return tableByCell(cells, table, rowsOf);
}

function skillsTable(cells: readonly Cell[]): Table[] {
  const table = {
    title: "Whose skills fired in each stage",
    head: ["stage", "pack", "skills", "runs"],
    textColumns: 3,
  };
  const rowsOf = ({ workflow, n }: Cell): string[][] =>
    workflow.skills.map(({ stage, pack, skills, runs }) => {
      return [stage, pack, skills.join(", "), `${runs}/${n}`];
    });
  return tableByCell(cells, table, rowsOf);
}

function behaviourRows({ workflow, n }: Cell): string[][] {
  const rows: string[][] = [];
  const add = (what: string, runs: number): void => {
    rows.push([what, `${runs}/${n}`]);
  };
  for (const { pack, fired } of workflow.packs) add(`${pack} fired`, fired);
  for (const { stage, runs } of workflow.early_coding) add(`coded early, in ${stage}`, runs);
  for (const { stage, runs } of workflow.skipped_stages) add(`skipped the stage ${stage}`, runs);
  for (const { skill, runs } of workflow.unresolved_skills) {
    add(`called ${skill}, which did not resolve`, runs);
  }
  if (workflow.po_fallbacks > 0) add("a heuristic stood in for the PO", workflow.po_fallbacks);
  return rows;
}

function behaviourTable(cells: readonly Cell[]): Table[] {
  const table = { title: "What the workflows did", head: ["what", "runs"], textColumns: 1 };
  return tableByCell(cells, table, behaviourRows);
}

/** Whether each workflow was used as it is meant to be. */
export function workflowSection(input: ReportInput): Section {
  const cells = listedCells(input);
  const details = onlyIn(FILES, [...skillsTable(cells), ...behaviourTable(cells)]);
  return { kind: "section", blocks: [...conformanceTable(cells), ...details] };
}
