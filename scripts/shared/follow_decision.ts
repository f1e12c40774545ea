import { dirname, join } from "@std/path";
import { loadRuns } from "../../lib/analysis/dataset/load_runs.ts";
import { analyze, type ComparisonResult } from "../../lib/analysis/results.ts";
import type { Bench } from "../../lib/bench/bench.ts";
import { selectTasks } from "../../lib/bench/select_tasks.ts";
import { nextJobs, type OpenDecision } from "../../lib/campaign/decide/decide.ts";
import type { Request } from "../../lib/campaign/decide/register.ts";
import { BudgetError } from "../../lib/campaign/lanes.ts";
import { publish } from "../../lib/report/publish.ts";
import { loadRegistration } from "../../lib/store/registration.ts";
import { EXIT } from "../../lib/system/errors.ts";
import { type Args, type Flag, numberFlag, SAVING_FLAG, shareFlag } from "../../lib/ui/command.ts";
import { outlookText, standingLines } from "../../lib/ui/decision_view.ts";
import { note } from "../../lib/ui/print.ts";
import { followMatrix, type MatrixReport } from "./follow_matrix.ts";

export const DECISION_FLAGS = {
  "task": {
    value: "NAMES",
    variable: "TASK",
    help: "names or @LABEL, with commas between them; default: every task",
  },
  "gap": {
    value: "POINTS",
    help: "the smallest gain worth having, or the fall that a saving may cost; default: 15%",
  },
  ...SAVING_FLAG,
  "seed": { value: "N", help: "for the order of the tasks; default: a random one" },
} satisfies Record<string, Flag>;

export function choicesOf(
  args: Args,
  bench: Bench,
): Pick<Request, "tasks" | "gap" | "saving" | "seed"> {
  const wanted = args.values.task?.split(",").flatMap((word) => selectTasks(bench, word.trim()));
  return {
    tasks: wanted && bench.taskNames.filter((name) => wanted.some((task) => task.name === name)),
    gap: shareFlag(args, "gap", 2),
    saving: shareFlag(args, "saving"),
    seed: numberFlag(args, "seed", { whole: true }),
  };
}

async function runToEnd(decision: OpenDecision): Promise<MatrixReport> {
  const { campaign, pairs } = decision;
  while (true) {
    const planned = pairs.plannedPairs;
    const jobs = await nextJobs(decision);
    const matrix = await followMatrix(campaign, pairs.scheduleFor(jobs), {
      footer: () => standingLines(pairs.standings),
    });
    pairs.catchUp();
    // Without a longer plan, the lanes gave up on a run, and another pass would not help.
    const goesOn = pairs.open.length > 0 && pairs.plannedPairs > planned;
    if (matrix.halted || !goesOn) return matrix;
  }
}

export interface DecisionReport {
  result: object;
  /** In the order of the candidates. */
  comparisons: ComparisonResult[];
  text: string;
  code: number;
}

/** The end of the budget is a decision's own way to end, so it is no fault. */
function exitCodeOf({ pairs }: OpenDecision, { halted, code }: MatrixReport): number {
  if (halted?.exitCode === EXIT.interrupted) return EXIT.interrupted;
  if (pairs.standings.some(({ deadEnd }) => deadEnd !== null)) return EXIT.failed;
  return pairs.open.length === 0 || halted instanceof BudgetError ? EXIT.done : code;
}

/** Runs what is left of a decision with its intervals in view, and writes the report. */
export async function followDecision(
  decision: OpenDecision,
  options: { gate?: boolean } = {},
): Promise<DecisionReport> {
  const { campaign, terms, pairs, forecast } = decision;
  if (pairs.open.length > 0) note(outlookText(decision));
  const matrix = await runToEnd(decision);
  note(matrix.text);
  const registration = loadRegistration(campaign.rehearsal ? dirname(campaign.out) : campaign.out);
  const analysis = analyze(loadRuns(campaign.out, campaign), { registration });
  const comparisons = analysis.results.comparisons
    .filter(({ decision }) => decision?.registered_at === terms.registered_at);
  const result = {
    decisions: comparisons.map(({ decision }) => decision),
    gate_passed: comparisons.every(({ gate }) => gate.survives),
    forecast,
    ...matrix.result,
    report: join(campaign.out, "results.html"),
  };
  const text = await publish(analysis, campaign.out, options);
  return { result, comparisons, text, code: exitCodeOf(decision, matrix) };
}
