// A decision from end to end: its terms, its pairs in lanes, and its verdict.

import { dirname } from "@std/path";
import { loadRuns } from "../../analysis/dataset/load_campaign.ts";
import type { ComparisonResult } from "../../analysis/design.ts";
import { type Analysis, analyze } from "../../analysis/results.ts";
import { countedPairs, isOpen, type Standing } from "../../analysis/sequential/reader.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import type { Terms } from "../../store/decisions.ts";
import { loadRegistration } from "../../store/registration.ts";
import { EXIT } from "../../system/errors.ts";
import { laneLimit } from "../capacity.ts";
import { type Job, planJobs } from "../jobs.ts";
import { BudgetError } from "../lanes.ts";
import {
  matrixExitCode,
  type MatrixOptions,
  type MatrixOutcome,
  runMatrix,
} from "../run_matrix.ts";
import { type BudgetForecast, forecastOf } from "./forecast.ts";
import { armsAsked, type DecisionRequest, register, termsFor } from "./register.ts";
import { markReported } from "./series.ts";
import { StoredPairs } from "./stored_pairs.ts";

/** A decision that is ready to begin, or to go on. Nothing has been written for it yet. */
export interface OpenDecision {
  campaign: Campaign;
  request: DecisionRequest;
  terms: Terms;
  pairs: StoredPairs;
  forecast: BudgetForecast;
}

export async function openDecision(
  campaign: Campaign,
  request: DecisionRequest,
): Promise<OpenDecision> {
  const terms = await termsFor(campaign, request);
  const pairs = new StoredPairs(terms, campaign);
  const pairsRead = Math.max(...pairs.standings.map(countedPairs));
  const forecast = forecastOf(campaign, terms, {
    budgetUsd: request.budgetUsd,
    pairsRead,
  });
  return { campaign, request, terms, pairs, forecast };
}

/** It has its verdicts from an earlier command. */
export function isFinished({ pairs }: OpenDecision): boolean {
  return pairs.standings.every(({ verdict, deadEnd }) =>
    verdict !== "inconclusive" || deadEnd === "no stored runs"
  );
}

/** Checks all that the next stretch of pairs needs, and then registers the decision. */
export async function nextJobs(decision: OpenDecision): Promise<Job[]> {
  const { campaign, request, terms, pairs } = decision;
  const arms = armsAsked(campaign, { configs: request.configs });
  const entries = pairs.plannedEntries().map(({ arm, task, rep }) => {
    return { config: request.configs[arms.indexOf(arm)].name, task, rep };
  });
  const jobs = await planJobs(campaign, entries);
  await register(campaign, terms, jobs);
  if (pairs.open.length > 0) await markReported(decision, false);
  return jobs;
}

async function runPairs(decision: OpenDecision, options: MatrixOptions): Promise<MatrixOutcome> {
  const { pairs, campaign: opened } = decision;
  const campaign = { ...opened, settings: { ...opened.settings, jobs: laneLimit(opened) } };
  while (true) {
    const planned = pairs.plannedPairs;
    const matrix = await runMatrix(campaign, pairs.scheduleFor(await nextJobs(decision)), options);
    pairs.catchUp();
    // Without a longer plan, the lanes gave up on a run, and another pass would not help.
    const goesOn = pairs.open.length > 0 && pairs.plannedPairs > planned;
    if (matrix.halted || !goesOn) return matrix;
  }
}

/** The end of the budget, or of the stored runs, is a decision's own way to end, and no fault. */
export function decisionExitCode(
  standings: readonly Standing[],
  matrix: Pick<MatrixOutcome, "halted" | "status">,
): number {
  if (matrix.halted?.exitCode === EXIT.interrupted) return EXIT.interrupted;
  if (standings.some(({ deadEnd }) => deadEnd && deadEnd !== "no stored runs")) return EXIT.failed;
  const hasEndedWell = !standings.some(isOpen) || matrix.halted instanceof BudgetError;
  return hasEndedWell ? EXIT.done : matrixExitCode(matrix);
}

export interface DecisionOutcome {
  /** Of its last stretch of pairs. */
  matrix: MatrixOutcome;
  /** Of the whole campaign. */
  analysis: Analysis;
  /** Its own, in the order of the candidates. */
  comparisons: ComparisonResult[];
  code: number;
}

/** Runs what is left of a decision, and reads its verdict from the stored runs. */
export async function decide(
  decision: OpenDecision,
  options: MatrixOptions,
): Promise<DecisionOutcome> {
  const { campaign, terms, pairs } = decision;
  const matrix = await runPairs(decision, options);
  if (pairs.open.length === 0 || matrix.halted instanceof BudgetError) {
    await markReported(decision, true);
  }
  const registration = loadRegistration(campaign.rehearsal ? dirname(campaign.out) : campaign.out);
  const analysis = analyze(loadRuns(campaign.out, campaign), { registration });
  const comparisons = analysis.results.comparisons
    .filter(({ decision }) => decision?.registered_at === terms.registered_at);
  return { matrix, analysis, comparisons, code: decisionExitCode(pairs.standings, matrix) };
}
