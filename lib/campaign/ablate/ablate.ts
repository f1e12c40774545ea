// `ablate --budget`: slim candidates, put to `decide` against the whole config.

import type { Config } from "../../bench/config.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { type Cut, loadCuts, saveCuts } from "../../store/cuts.ts";
import { EXIT } from "../../system/errors.ts";
import { announce } from "../../system/progress.ts";
import { type DecisionOutcome, type OpenDecision, openDecision } from "../decide/decide.ts";
import type { DecisionRequest } from "../decide/register.ts";
import { planJobs } from "../jobs.ts";
import type { MatrixOutcome } from "../run_matrix.ts";
import { runAll, type Schedule } from "../schedule.ts";
import { combinedCut, firstCuts, slimConfig, type TestedCut, withConfigs } from "./cuts.ts";
import type { Inventory } from "./inventory.ts";

export interface Ablation {
  /** With a folder of its own, so that its runs are fresh and its budget is its own. */
  campaign: Campaign;
  whole: Config;
  request: Pick<DecisionRequest, "budgetUsd" | "tasks" | "gap" | "saving" | "seed">;
  /** Reads the stored runs afresh. */
  inventory(): Inventory;
  /** These two make the runs, and show the user their progress. */
  followMatrix(campaign: Campaign, schedule: Schedule): Promise<Pick<MatrixOutcome, "halted">>;
  followDecision(decision: OpenDecision): Promise<DecisionOutcome>;
}

export interface CutResults {
  tested: TestedCut[];
  code: number;
}

/** Fewer runs say too little about what fires. */
const SURVEY_RUNS = 5;

/** Makes a few runs of the whole config, spread over the tasks. */
async function survey({ campaign, whole, request, followMatrix }: Ablation): Promise<void> {
  const tasks = request.tasks ?? campaign.bench.taskNames;
  const stride = Math.max(1, Math.floor(tasks.length / SURVEY_RUNS));
  const entries = Array.from({ length: SURVEY_RUNS }, (_, index) => ({
    config: whole.name,
    task: tasks[index * stride % tasks.length],
    rep: 1 + Math.floor(index / tasks.length),
  }));
  // The decision will need every task, so a fault in any must show before money is spent.
  await planJobs(campaign, tasks.map((task) => ({ config: whole.name, task, rep: 1 })));
  announce(`First, ${SURVEY_RUNS} runs of ${whole.name} show which of its parts fire.`);
  const { halted } = await followMatrix(campaign, runAll(await planJobs(campaign, entries)));
  if (halted) throw halted;
}

/** They are chosen once, so that a resumed ablation tests the same ones. */
async function chooseCuts(ablation: Ablation): Promise<Cut[]> {
  const { campaign, whole } = ablation;
  const stored = loadCuts(campaign);
  if (stored) return stored;
  if (ablation.inventory().runs < SURVEY_RUNS) await survey(ablation);
  const cuts = firstCuts(whole.name, ablation.inventory());
  if (cuts.length > 0) saveCuts(campaign, cuts);
  return cuts;
}

async function decideOn(cuts: readonly Cut[], ablation: Ablation): Promise<CutResults> {
  const { campaign, whole, request } = ablation;
  const slims = cuts.map((cut) => slimConfig(whole, cut));
  const decision = await openDecision({ ...campaign, bench: withConfigs(campaign.bench, slims) }, {
    ...request,
    configs: [whole, ...slims],
    goal: "cheaper",
    // The whole config's earlier runs chose these candidates.
    fresh: true,
  });
  const { comparisons, code } = await ablation.followDecision(decision);
  const tested = cuts.map((cut, index): TestedCut => {
    const { decision, cost, quality } = comparisons[index];
    const figures = { bill_ratio: cost.bill_ratio, cost_ratio: cost.ratio };
    return { ...cut, decision: decision!, ...figures, difference: quality.difference };
  });
  return { tested, code };
}

/** Whether more runs could still bring its verdict. */
export function isUndecided({ decision }: TestedCut): boolean {
  return decision.verdict === "inconclusive" && decision.dead_end === null;
}

/** Tests the cuts, and then the one that joins those which seem safe. */
export async function testInTurn(
  config: string,
  cuts: readonly Cut[],
  test: (cuts: readonly Cut[]) => Promise<CutResults>,
): Promise<CutResults> {
  if (cuts.length === 0) return { tested: [], code: EXIT.done };
  const first = await test(cuts);
  const combined = combinedCut(config, first.tested);
  const isCutShort = first.code === EXIT.interrupted || first.tested.some(isUndecided);
  if (combined === null || isCutShort) return first;
  const second = await test([combined]);
  return { tested: [...first.tested, ...second.tested], code: second.code || first.code };
}

export async function testCuts(ablation: Ablation): Promise<CutResults> {
  const hasParts = ablation.inventory().parts.length > 0;
  const cuts = hasParts ? await chooseCuts(ablation) : [];
  return await testInTurn(ablation.whole.name, cuts, (some) => decideOn(some, ablation));
}
