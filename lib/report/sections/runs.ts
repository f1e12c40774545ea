import { groupBy } from "../../system/collections.ts";
import type { Run } from "../../analysis/dataset/dataset.ts";
import { plural } from "../../system/wording.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { type Block, type Inline, link, note, type Table, type TopSection } from "../document.ts";
import { money, show, time } from "../figures.ts";
import { type EvidenceLinks, panelLinks } from "./evidence.ts";
import type { ReportInput } from "./input.ts";

/** Longer lists are folded, arm by arm. */
const MOST_OPEN_RUNS = 60;
/** Ten thousand rows take a browser a second, even folded. */
const MOST_LISTED_RUNS = 1500;

/** To the run's panel, or else to its folder beside the page. Null for a run from a table. */
function linksOf(run: Run, panels: ReportInput["panels"]): EvidenceLinks | null {
  const panel = panels.get(run);
  if (panel) return panelLinks(panel);
  if (run.stored === null) return null;
  const beside = new StoredRun(`runs/${encodeURIComponent(run.id)}`, run.stored.meta);
  const last = beside.milestones.at(-1)!;
  return { conversation: beside.paths.turns, diff: last.paths.diff, tests: last.logPath("hidden") };
}

function resultText({ passed, stored }: Run): string {
  const result = passed ? "passed" : "failed";
  const hidden = stored?.score.hidden;
  return hidden ? `${result} ${hidden.passed}/${hidden.total}` : result;
}

function runRow(run: Run, { results, panels }: ReportInput): Inline[] {
  const links = linksOf(run, panels);
  return [
    link(links?.conversation, run.id),
    links ? [link(links.diff, "diff"), " ", link(links.tests, "tests")] : `${run.task}, ${run.arm}`,
    resultText(run),
    (run.usd_is_lower_bound ? "≥" : "") + money(run[results.cost_basis]),
    time(run.wall_s),
    show(run.turns, String),
  ];
}

function runTable(runs: readonly Run[], input: ReportInput): Table {
  const hasFolders = runs.some((run) => run.stored);
  return {
    kind: "table",
    head: ["run", hasFolders ? "read" : "task, config", "result", "$", "time", "turns"],
    textColumns: 3,
    rows: runs.map((run) => runRow(run, input)),
  };
}

function foldedByArm(input: ReportInput): Block[] {
  const { runs, panels } = input;
  const arms = [...groupBy(runs, (run) => run.arm)];
  const mostOfArm = runs.length <= MOST_LISTED_RUNS ? Infinity : MOST_LISTED_RUNS / arms.length;
  return arms.map(([arm, armRuns]) => {
    const listed = armRuns.filter((run, i) => i < mostOfArm || panels.has(run));
    const blocks: Block[] = [runTable(listed, input)];
    const unlisted = armRuns.length - listed.length;
    if (unlisted > 0) blocks.push(note(`runs.csv lists the other ${unlisted}.`));
    return { kind: "folded", summary: `${arm}: ${plural(armRuns.length, "run")}`, blocks };
  });
}

function whereEvidenceIs({ runs, panels }: ReportInput): string {
  if (!runs.some((run) => run.stored)) {
    return "These runs came from a table, which holds no conversations, diffs or test output.";
  }
  if (panels.size === runs.length) return "A run's name opens its conversation.";
  return "This file holds the conversation, diff and test output of " +
    `${panels.size} of the ${runs.length} runs. The others are in runs/, beside it.`;
}

export function runsSection(input: ReportInput): TopSection | null {
  const { runs, panels } = input;
  if (runs.length === 0) return null;
  const list = runs.length <= MOST_OPEN_RUNS ? [runTable(runs, input)] : foldedByArm(input);
  return {
    kind: "section",
    id: "runs",
    title: "Runs",
    formats: ["html"],
    blocks: [note(whereEvidenceIs(input)), ...list, ...panels.values()],
  };
}
