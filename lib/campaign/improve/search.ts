// The path of `improve` and `ablate --budget`: candidates, a screen on the open tasks, and a
// decision on the held-out ones.

import { join } from "@std/path";
import { ASKS_THE_PO, HABITS } from "../../analysis/comparison/habits.ts";
import { entryKey } from "../../analysis/dataset/dataset.ts";
import { loadRuns } from "../../analysis/dataset/load_campaign.ts";
import type { Config } from "../../bench/config.ts";
import type { MatrixEntry } from "../../bench/matrix_file.ts";
import { armOf } from "../../run/plan/arm.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import type { RunSpec } from "../../run/plan/plan_run.ts";
import { DEFAULT_SAVING } from "../../store/decisions.ts";
import { type Candidate, loadSearch, saveSearch, type Split } from "../../store/search.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { distinct } from "../../system/collections.ts";
import { EXIT, UsageError } from "../../system/errors.ts";
import { hashValue } from "../../system/hash.ts";
import { announce } from "../../system/progress.ts";
import { plural } from "../../system/wording.ts";
import { combinedCut } from "../ablate/cuts.ts";
import type { Inventory } from "../ablate/inventory.ts";
import { type DecisionOutcome, type OpenDecision, openDecision } from "../decide/decide.ts";
import {
  armsAsked,
  benchTasks,
  type DecisionRequest,
  DEFAULT_GAP,
  registeredTerms,
} from "../decide/register.ts";
import { planJobs } from "../jobs.ts";
import { BudgetError } from "../lanes.ts";
import type { MatrixOutcome } from "../run_matrix.ts";
import { runAll, type Schedule } from "../schedule.ts";
import { campaignSpend } from "../spend.ts";
import { candidateConfig, hasWon, isUndecided, type Tested, withConfigs } from "./candidates.ts";
import { planSplit, rememberOpened, useHoldout } from "./holdout.ts";
import { finalistsOf, screen, SCREEN_PAIRS, type ScreenPair, type ScreenTerms } from "./screen.ts";

export interface SearchRequest
  extends Pick<DecisionRequest, "budgetUsd" | "tasks" | "gap" | "saving" | "seed"> {
  goal: "cheaper" | "better";
}

export interface Search {
  /** With a folder of its own, so that its runs are fresh and its budget is its own. */
  campaign: Campaign;
  whole: Config;
  request: SearchRequest;
  /** Null for too few tasks to hold any out. Only cuts, which learn nothing of a task, go on then. */
  split: Split | null;
  /** The rules that a candidate must keep, besides the habits. */
  rules(): string[];
  /** Called once. A resumed search has the same ones. */
  propose(): Promise<Candidate[]>;
  /** These two make the runs, and show the user their progress. */
  followMatrix(campaign: Campaign, schedule: Schedule): Promise<Pick<MatrixOutcome, "halted">>;
  followDecision(decision: OpenDecision): Promise<DecisionOutcome>;
}

/** A search, with what is known of its config. */
export interface Study extends Search {
  spec: RunSpec;
  /** These read the config's stored runs afresh, and none of a held-out task. */
  runs(): StoredRun[];
  inventory(): Inventory;
  signal: AbortSignal;
}

export interface Proof {
  tested: Tested[];
  code: number;
}

export interface Findings extends Proof {
  /** All that were thought of. */
  candidates: Candidate[];
  /** False if the budget or a stop came before the answer. */
  finished: boolean;
}

/** The split that the search began with, or else a new one. It writes nothing. */
export async function splitFor(
  spec: RunSpec,
  campaign: Campaign,
  request: SearchRequest,
): Promise<Split | null> {
  const { config: whole, conditions: { flow, packs, agent, model, effort } } = spec;
  const terms = hashValue([flow, packs, agent, model, effort, request.tasks]);
  const { split, cuts } = loadSearch(campaign);
  if (split?.terms === terms) return split;
  if (split) {
    throw new UsageError(
      `${campaign.out} holds a search that began with another ${whole.name} or another --task. ` +
        "Undo that to go on. For a new search, move that folder away or give a --tag.",
    );
  }
  const sides = cuts ? null : await planSplit(campaign, { whole, tasks: request.tasks });
  return sides && { id: crypto.randomUUID(), terms, ...sides };
}

/** For the runs on the open tasks. They lie apart, since the report would draw verdicts from them. */
export function openSide({ campaign, split }: Pick<Search, "campaign" | "split">): Campaign {
  return split ? { ...campaign, out: join(campaign.out, "open") } : campaign;
}

/** The newest of the open tasks, which are most like the held-out ones. */
export function screenTasks({ open }: Split): string[] {
  return open.slice(-SCREEN_PAIRS);
}

/** Makes runs on the open side, and throws if they could not all be made. */
export async function runOpen(
  search: Search,
  entries: readonly MatrixEntry[],
  campaign = openSide(search),
): Promise<void> {
  const { halted } = await search.followMatrix(campaign, runAll(await planJobs(campaign, entries)));
  if (halted) throw halted;
}

/** The runs of this many pairs, going round the tasks. The first `skipped` reps are others'. */
export function rounds(
  tasks: readonly string[],
  { runs, skipped = 0 }: { runs: number; skipped?: number },
): { task: string; rep: number }[] {
  return Array.from({ length: runs }, (_, index) => (
    { task: tasks[index % tasks.length], rep: skipped + 1 + Math.floor(index / tasks.length) }
  ));
}

/** Fewer runs say too little about what fires. */
export const SURVEY_RUNS = 5;

function screenTerms({ request, rules }: Search): ScreenTerms {
  const { goal, gap = DEFAULT_GAP, saving = DEFAULT_SAVING } = request;
  // To ask more is a fair way to pass more, and no way to save.
  const habits = Object.keys(HABITS).filter((habit) => goal === "cheaper" || habit !== ASKS_THE_PO);
  return { goal, gap, saving, keep: distinct([...habits, ...rules()]) };
}

/** The whole config is run again beside the candidates, since prices drift. */
async function playPairs(
  search: Search,
  candidates: readonly Candidate[],
  runs: number,
): Promise<ScreenPair[][]> {
  const configs = [search.whole, ...candidates.map((one) => candidateConfig(search.whole, one))];
  const campaign = withConfigs(openSide(search), configs.slice(1));
  const tasks = screenTasks(search.split!);
  const places = rounds(tasks, { runs, skipped: Math.ceil(SURVEY_RUNS / tasks.length) });
  announce(
    `Screening ${
      plural(candidates.length, "candidate")
    } on ${runs} runs each. This claims nothing.`,
  );
  await runOpen(
    search,
    places.flatMap((place) => configs.map(({ name }) => ({ config: name, ...place }))),
    campaign,
  );
  const scored = new Map(loadRuns(campaign.out, campaign).runs.map((run) => [entryKey(run), run]));
  const [baseline, ...others] = configs
    .map((config) =>
      places.map((place) => scored.get(entryKey({ arm: armOf(config, campaign).arm, ...place })))
    );
  return others.map((own) =>
    baseline.flatMap((run, index) => run ? [{ baseline: run, candidate: own[index] ?? null }] : [])
  );
}

async function proposeOnce({ campaign, split, whole, request, propose }: Search): Promise<void> {
  if (loadSearch(campaign).cuts) return;
  // The decision will need every task, so a fault in any must show before money is spent.
  const tasks = split?.holdout ?? benchTasks(campaign, request);
  await planJobs(campaign, tasks.map((task) => ({ config: whole.name, task, rep: 1 })));
  if (split) await rememberOpened(campaign, split).then(() => saveSearch(campaign, { split }));
  const cuts = await propose();
  if (cuts.length > 0 || split) saveSearch(campaign, { cuts });
}

async function screenOnce(search: Search): Promise<Candidate[]> {
  const { campaign, split } = search;
  const { cuts = [], screened } = loadSearch(campaign);
  if (!split || screened) return cuts;
  const terms = { ...screenTerms(search), openTasks: split.open.length };
  const judged = await screen(cuts, terms, (some, runs) => playPairs(search, some, runs));
  saveSearch(campaign, { cuts: judged, screened: true });
  return judged;
}

async function decideOn(candidates: readonly Candidate[], search: Search): Promise<Proof> {
  const { whole, request, split } = search;
  const configs = [whole, ...candidates.map((one) => candidateConfig(whole, one))];
  const { settings } = search.campaign;
  const budgetUsd = Math.max(
    0,
    request.budgetUsd - (split ? campaignSpend(openSide(search), settings.prices) : 0),
  );
  const campaign = withConfigs(
    { ...search.campaign, settings: { ...settings, budgetUsd } },
    configs.slice(1),
  );
  const hasBegun = registeredTerms(campaign, armsAsked(campaign, { configs }));
  const decision = await openDecision(campaign, {
    ...request,
    budgetUsd,
    configs,
    tasks: split?.holdout ?? request.tasks,
    keep: hasBegun ? undefined : [...screenTerms(search).keep],
    earlierTests: split ? await useHoldout(campaign, split, candidates[0].name) : undefined,
    // The whole config's earlier runs chose these candidates.
    fresh: true,
  });
  const { comparisons, code } = await search.followDecision(decision);
  const tested = candidates.map((candidate, index): Tested => {
    const { decision, cost, quality, by_activity, by_stage } = comparisons[index];
    const figures = {
      bill_ratio: cost.bill_ratio,
      cost_ratio: cost.ratio,
      difference: quality.difference,
    };
    return { ...candidate, decision: decision!, ...figures, by_activity, by_stage };
  });
  return { tested, code };
}

/** Given what has been tested, the candidates for the next decision. None ends the search. */
export type NextTest = (tested: readonly Tested[]) => Candidate[];

export function untilOneWins(finalists: readonly Candidate[]): NextTest {
  return (tested) => tested.some(hasWon) ? [] : finalists.slice(tested.length, tested.length + 1);
}

/** With no screen, all the cuts are tested together, and then the one that joins the safe ones. */
export function allThenJoined(config: string, cuts: readonly Candidate[]): NextTest {
  return (tested) => {
    if (tested.length === 0) return [...cuts];
    return tested.length === cuts.length ? [combinedCut(config, tested) ?? []].flat() : [];
  };
}

export async function testInTurn(
  next: NextTest,
  test: (candidates: readonly Candidate[]) => Promise<Proof>,
): Promise<Proof> {
  const proof: Proof = { tested: [], code: EXIT.done };
  while (proof.code !== EXIT.interrupted && !proof.tested.some(isUndecided)) {
    const candidates = next(proof.tested);
    if (candidates.length === 0) break;
    const { tested, code } = await test(candidates);
    proof.tested.push(...tested);
    proof.code = code || proof.code;
  }
  return proof;
}

/** It can be stopped at any moment, and called again to resume. */
export async function runSearch(search: Search): Promise<Findings> {
  const { whole: { name }, split, campaign } = search;
  await proposeOnce(search);
  let candidates;
  try {
    candidates = await screenOnce(search);
  } catch (error) {
    if (!(error instanceof BudgetError)) throw error;
    return {
      candidates: loadSearch(campaign).cuts ?? [],
      tested: [],
      code: EXIT.done,
      finished: false,
    };
  }
  const next = split
    ? untilOneWins(finalistsOf(name, candidates, screenTerms(search)))
    : allThenJoined(name, candidates);
  const proof = await testInTurn(next, (some) => decideOn(some, search));
  const joined = proof.tested.filter(({ kind }) => kind === "combined");
  return {
    ...proof,
    candidates: [...candidates, ...joined],
    finished: !proof.tested.some(isUndecided),
  };
}
