import { byName, distinct, groupBy } from "../../system/collections.ts";
import { cellKey, type Run } from "../../analysis/dataset/dataset.ts";
import type { RequirementRate } from "../../analysis/summaries/behaviour.ts";
import type { Cell } from "../../analysis/summaries/cells.ts";
import { FILES, type Inline, link, note, type Table, type TopSection } from "../document.ts";
import { armName, NONE, toneOf } from "../figures.ts";
import { panelLinks } from "./evidence.ts";
import type { ReportInput } from "./input.ts";
import { foldedIfMany } from "./tables.ts";

const NOTE = "Runs that met each requirement. Asked: the worker got it by asking the PO. " +
  "Volunteered: the PO gave it away unasked. Both go by the PO's own account.";

/** Where a count leads, if the page holds a run that shows it. */
type FindExample = (cell: Cell, rate: RequirementRate) => string | undefined;

/** Finds the test output of a run that missed the requirement. If none did, of one that met it. */
function exampleFinder({ runs, panels }: ReportInput): FindExample {
  const onPage = groupBy(runs.filter((run) => panels.has(run)), cellKey);
  return (cell, { id, passes, n }) => {
    const allMetIt = passes === n;
    const isExample = (run: Run): boolean =>
      run.stored?.score.hidden?.requirements[id] === allMetIt;
    const example = onPage.get(cellKey({ task: cell.task, arm: cell.config }))?.find(isExample);
    return example && panelLinks(panels.get(example)!).tests;
  };
}

function rateText(rate: RequirementRate, example: string | undefined): Inline {
  const howMet = [];
  if (rate.asked > 0) howMet.push(`${rate.asked} asked`);
  if (rate.volunteered > 0) howMet.push(`${rate.volunteered} volunteered`);
  return [
    link(example, { kind: "tag", tone: toneOf(rate), text: `${rate.passes}/${rate.n}` }),
    { kind: "small", text: howMet.join(", ") },
  ];
}

function taskTable(task: string, cells: readonly Cell[], findExample: FindExample): Table {
  const rates = cells.flatMap((cell) => cell.requirements);
  const ids = distinct(rates.map(({ id }) => id)).sort(byName);
  const rows = ids.map((id): Inline[] => {
    const { title } = rates.find((rate) => rate.id === id)!;
    const counts = cells.map((cell) => {
      const rate = cell.requirements.find((rate) => rate.id === id);
      return rate ? rateText(rate, findExample(cell, rate)) : NONE;
    });
    return [[{ kind: "strong", text: id }, ` ${title}`], ...counts];
  });
  const head = ["requirement", ...cells.map(armName)];
  return { kind: "table", title: task, head, textColumns: 1, rows };
}

export function requirementsSection(input: ReportInput): TopSection | null {
  const cells = input.results.cells.filter((cell) => cell.requirements.length > 0);
  if (cells.length === 0) return null;
  const findExample = exampleFinder(input);
  const byTask = [...groupBy(cells, (cell) => cell.task)];
  const tables = byTask.map(([task, taskCells]) => taskTable(task, taskCells, findExample));
  return {
    kind: "section",
    id: "requirements",
    title: "Requirements",
    formats: FILES,
    blocks: [note(NOTE), ...foldedIfMany(input, "Each task's requirements", tables)],
  };
}
