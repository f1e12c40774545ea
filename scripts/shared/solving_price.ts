import { historyOf } from "../../lib/analysis/dataset/history.ts";
import { priceMatrix } from "../../lib/analysis/forecast/price.ts";
import { plural } from "../../lib/system/wording.ts";
import { SOLVE } from "../../lib/authoring/check/solve_tasks.ts";
import type { RunSpec } from "../../lib/run/plan/plan_run.ts";
import { dollars } from "../../lib/system/text.ts";

/** What the runs of `task check --solve` may cost, going by earlier runs of the agent alone. */
export function solvingPrice(specs: readonly RunSpec[]): string {
  const [{ campaign, worker }] = specs;
  const { budgetUsd, runBudgetUsd } = campaign.settings;
  const earlier = historyOf(campaign.out, campaign).earlier
    .filter((run) =>
      run.model === worker.model && [SOLVE, "bare"].includes(run.stored!.meta.config)
    )
    .map((run) => ({ ...run, arm: SOLVE }));
  const entries = specs.map(({ task }) => ({ task: task.name, arm: SOLVE, rep: 1 }));
  const { usd } = priceMatrix(entries, { earlier, done: [], jobs: 1 });
  const price = usd === null
    ? "No earlier run here shows what one costs."
    : `By earlier runs here, that is about ${dollars(usd)}.`;
  const sentences = [
    `Price: ${plural(specs.length, "run")} of ${worker.agent.name} with ${worker.model}.`,
    price,
    runBudgetUsd === undefined ? "" : `A run stops at ${dollars(runBudgetUsd)}.`,
    budgetUsd === undefined ? "--budget sets a limit." : `The budget is ${dollars(budgetUsd)}.`,
    campaign.rehearsal ? "This is a rehearsal, which costs nothing." : "",
  ];
  return sentences.filter(Boolean).join(" ");
}
