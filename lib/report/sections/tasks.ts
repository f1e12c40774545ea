import { groupBy } from "../../system/collections.ts";
import { cellKey, type Run } from "../../analysis/dataset/dataset.ts";
import type { Cell } from "../../analysis/summaries/cells.ts";
import { type TaskOutcome, taskOutcomes } from "../../analysis/summaries/task_outcomes.ts";
import { plural } from "../../system/wording.ts";
import {
  type Block,
  type Inline,
  link,
  note,
  type Section,
  type Table,
  type Tiles,
} from "../document.ts";
import { armName, money, NONE, toneOf } from "../figures.ts";
import { panelLinks } from "./evidence.ts";
import type { ReportInput } from "./input.ts";

/** The other tasks are folded, and the squares show them all at a glance. */
const MOST_OPEN_TASKS = 10;

/** The groups of squares, in their order. */
const GROUPS = ["better", "worse", "differ", "passed", "same", "failed"] as const;
type Group = typeof GROUPS[number];

function groupOf({ cells, gap }: TaskOutcome, arms: readonly string[]): Group {
  const [first, second] = cells;
  if (gap > 0 && arms.length > 2) return "differ";
  if (gap > 0) return second.pass_rate > first.pass_rate ? "better" : "worse";
  if (first.pass_rate === 1) return "passed";
  return first.pass_rate === 0 ? "failed" : "same";
}

function tilesOf(outcomes: readonly TaskOutcome[], arms: readonly string[]): Tiles {
  const names: Record<Group, string> = {
    better: `${arms[1]} did better`,
    worse: `${arms[0]} did better`,
    differ: "They disagree",
    passed: "Always passed",
    same: "Passed as often",
    failed: "Never passed",
  };
  const columnOf = ({ task, cells }: TaskOutcome): Tiles["groups"][0]["columns"][0] => ({
    tooltip: `${task}: ${
      cells.map((cell) => `${cell.config} ${cell.passes}/${cell.n}`).join(", ")
    }`,
    tones: arms.map((arm) => {
      const cell = cells.find(({ config }) => config === arm);
      return cell ? toneOf(cell) : "neutral";
    }),
  });
  const byGroup = groupBy(outcomes, (outcome) => groupOf(outcome, arms));
  const groups = GROUPS.filter((group) => byGroup.has(group)).map((group) => {
    const members = byGroup.get(group)!;
    return { name: `${names[group]}: ${members.length}`, columns: members.map(columnOf) };
  });
  return { kind: "tiles", groups };
}

function gridOf(outcomes: readonly TaskOutcome[], { results, runs, panels }: ReportInput): Table {
  const runsByCell = groupBy(runs, cellKey);
  const runsOf = ({ task, config }: Cell): Run[] => runsByCell.get(cellKey({ task, arm: config }))!;
  const cellText = (cell: Cell | undefined): Inline => {
    if (cell === undefined) return NONE;
    const onPage = runsOf(cell).filter((run) => panels.has(run));
    const example = onPage.find((run) => !run.passed) ?? onPage.at(0);
    const href = example && panelLinks(panels.get(example)!).conversation;
    const tag: Inline = { kind: "tag", tone: toneOf(cell), text: `${cell.passes}/${cell.n}` };
    return [link(href, tag), ` ${money(cell.usd)}`];
  };
  const rows = outcomes.map(({ task, cells }): Inline[] => [
    [task, { kind: "small", text: runsOf(cells[0])[0].labels.join(", ") }],
    ...results.configs.map((arm) => cellText(cells.find(({ config }) => config === arm.config))),
  ]);
  const head = ["task", ...results.configs.map(armName)];
  return { kind: "table", head, textColumns: head.length, rows };
}

/** One grid of tasks by config. */
export function tasksSection(input: ReportInput): Section | null {
  const outcomes = taskOutcomes(input.results.cells);
  if (outcomes.length === 0) return null;
  const arms = input.results.configs.map(({ config }) => config);
  const disputed = outcomes.filter(({ gap }) => gap > 0).length;
  const rest = outcomes.slice(MOST_OPEN_TASKS);
  const blocks: Block[] = [];
  if (arms.length > 1) {
    const sentence = `The results differ on ${disputed} of ${plural(outcomes.length, "task")}.`;
    blocks.push({ kind: "paragraph", sentences: [sentence] });
  }
  if (rest.length > 0) {
    const key = `A column is a task. Its squares are ${arms.join(", then ")}, from the top: ` +
      "green if every run passed, red if none did, and yellow if some did.";
    blocks.push({ ...note(key), formats: ["html"] }, tilesOf(outcomes, arms));
  }
  blocks.push(
    note("Runs passed, and the average cost of a run. The widest differences come first."),
    gridOf(outcomes.slice(0, MOST_OPEN_TASKS), input),
  );
  if (rest.length > 0) {
    const summary = `The other ${plural(rest.length, "task")}`;
    blocks.push({ kind: "folded", summary, blocks: [gridOf(rest, input)] }, {
      kind: "paragraph",
      formats: ["terminal"],
      sentences: [`${summary}: see results.md.`],
    });
  }
  return { kind: "section", id: "tasks", title: "Task by task", blocks };
}
