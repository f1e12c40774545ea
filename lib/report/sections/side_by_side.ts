import type { Run } from "../../analysis/dataset/dataset.ts";
import { type TaskOutcome, taskOutcomes } from "../../analysis/summaries/task_outcomes.ts";
import { shellWord } from "../../system/text.ts";
import { type Block, FILES, onlyIn, type Section, section } from "../document.ts";
import { oneLine } from "../draw/text.ts";
import { type TwoRuns, twoRunsDiffs, twoRunsTable } from "../two_runs.ts";
import type { ReportInput } from "./input.ts";

/** The first is open, and the others are folded. */
const MOST_TASKS = 5;

/** A pass of the arm that did best, and a failure of the one that did worst. */
function passAndFailure({ task, cells }: TaskOutcome, runs: readonly Run[]): TwoRuns[] {
  const ranked = cells.toSorted((a, b) => b.pass_rate - a.pass_rate);
  const find = (arm: string, passed: boolean): Run | undefined =>
    runs.find((run) => run.task === task && run.arm === arm && run.passed === passed && run.stored);
  const pass = find(ranked[0].config, true);
  const failure = find(ranked.at(-1)!.config, false);
  return pass && failure ? [[pass, failure]] : [];
}

function titleOf([pass, failure]: TwoRuns): string {
  return `${pass.task}: ${pass.arm} passed, and ${failure.arm} failed`;
}

function showCommand(pair: TwoRuns, isRehearsal: boolean): Block {
  const runs = isRehearsal ? "rehearsal/runs" : "runs";
  const folders = pair.map(({ id }) => shellWord(oneLine(`${runs}/${id}`)));
  return { kind: "code", text: `flowbench show ${folders.join(" ")}` };
}

export function sideBySideSection({ results, runs }: ReportInput): Section | null {
  const disputed = taskOutcomes(results.cells).filter(({ gap }) => gap > 0).slice(0, MOST_TASKS);
  const [first, ...others] = disputed.flatMap((outcome) => passAndFailure(outcome, runs));
  if (first === undefined) return null;
  // Only the page holds diffs, since results.md gets posted.
  const blocksOf = (pair: TwoRuns): Block[] => [
    ...onlyIn(FILES, [twoRunsTable(pair, results.cost_basis)]),
    ...onlyIn(["html"], twoRunsDiffs(pair)),
    ...onlyIn(["markdown", "terminal"], [showCommand(pair, results.rehearsal)]),
  ];
  const folded = others.map((pair): Block => {
    return { kind: "folded", summary: titleOf(pair), blocks: blocksOf(pair) };
  });
  return {
    kind: "section",
    id: "side-by-side",
    title: "A pass beside a failure",
    blocks: [section(titleOf(first), blocksOf(first)), ...onlyIn(["html"], folded)],
  };
}
