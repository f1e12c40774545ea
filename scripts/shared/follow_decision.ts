import type { Bench } from "../../lib/bench/bench.ts";
import { selectTasks } from "../../lib/bench/select_tasks.ts";
import {
  decide,
  type DecisionOutcome,
  type OpenDecision,
} from "../../lib/campaign/decide/decide.ts";
import { pilotOf } from "../../lib/campaign/decide/pilot.ts";
import type { DecisionRequest } from "../../lib/campaign/decide/register.ts";
import { BudgetError } from "../../lib/campaign/lanes.ts";
import { publish } from "../../lib/report/publish.ts";
import { outPath } from "../../lib/store/out_folder.ts";
import { type Args, type Flag, numberFlag, SAVING_FLAG, shareFlag } from "../../lib/ui/command.ts";
import { closingLines, outlookText, standingLines } from "../../lib/ui/decision_view.ts";
import { note } from "../../lib/ui/print.ts";
import { inView, reportMatrix } from "./follow_matrix.ts";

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
): Pick<DecisionRequest, "tasks" | "gap" | "saving" | "seed"> {
  const wanted = args.values.task?.split(",").flatMap((word) => selectTasks(bench, word.trim()));
  return {
    tasks: wanted && bench.taskNames.filter((name) => wanted.some((task) => task.name === name)),
    gap: shareFlag(args, "gap", 2),
    saving: shareFlag(args, "saving"),
    seed: numberFlag(args, "seed", { whole: true }),
  };
}

/** Runs what is left of a decision with its intervals in view, and writes the report. */
export async function followDecision(
  decision: OpenDecision,
  options: { gate?: boolean } = {},
): Promise<DecisionOutcome & { result: object; text: string }> {
  const { campaign, pairs, forecast } = decision;
  if (pairs.open.length > 0) note(outlookText(decision));
  const outcome = await decide(decision, inView(() => standingLines(decision)));
  const matrix = reportMatrix(outcome.matrix, campaign);
  note(matrix.text);
  const isOutOfMoney = outcome.matrix.halted instanceof BudgetError;
  const pilot = isOutOfMoney ? pilotOf(decision, outcome.analysis.runs) : null;
  const result = {
    decisions: outcome.comparisons.map(({ decision }) => decision),
    gate_passed: outcome.comparisons.every(({ gate }) => gate.survives),
    forecast,
    pilot,
    ...matrix.result,
    report: outPath(campaign.out, "report"),
  };
  const paragraphs = [
    await publish(outcome.analysis, campaign.out, options),
    closingLines(decision, pilot).join("\n"),
  ];
  return { ...outcome, result, text: paragraphs.filter(Boolean).join("\n\n") };
}
