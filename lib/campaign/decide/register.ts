import { LINT_RULE } from "../../analysis/comparison/conventions.ts";
import { HABITS } from "../../analysis/comparison/habits.ts";
import { storedOf } from "../../analysis/dataset/dataset.ts";
import { loadRuns } from "../../analysis/dataset/load_campaign.ts";
import { changedInputs, inputsOfMatrix, inputsOfRun } from "../../analysis/frozen_inputs.ts";
import { fewestPairs } from "../../analysis/sequential/rule.ts";
import type { Bench } from "../../bench/bench.ts";
import type { Config } from "../../bench/config.ts";
import { overlappingTasks } from "../../bench/origins.ts";
import { armOf } from "../../run/plan/arm.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { TO_STAY_OPEN } from "../../run/plan/network_mode.ts";
import { most } from "../../stats/summary.ts";
import {
  allTerms,
  armsIn,
  armsToRun,
  DEFAULT_SAVING,
  type Goal,
  loadTerms,
  saveTerms,
  type Since,
  type Terms,
} from "../../store/decisions.ts";
import { withRunsLock } from "../../store/lease.ts";
import { outPath } from "../../store/out_folder.ts";
import { RunIndex } from "../../store/run_index.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { UsageError } from "../../system/errors.ts";
import { announce, announceOnce } from "../../system/progress.ts";
import { matchName, unknownName } from "../../system/suggest.ts";
import { listed, percent, plural } from "../../system/wording.ts";
import { fairTasks } from "../fair_tasks.ts";
import { readFolderState } from "../folder_state.ts";
import { type Job, refuseOtherConditions } from "../jobs.ts";
import { storedBaseline } from "./since.ts";

/** What a command line asks. What it leaves out is as registered, or else the default. */
export interface DecisionRequest {
  /** Those to run. The first is the baseline, unless stored runs are. */
  configs: Config[];
  /** The stored runs that are the baseline: those of this arm, up to this decision. */
  since?: Pick<Since, "decision" | "arm">;
  /** The user's tag, if the campaign has another. */
  series?: string | null;
  budgetUsd: number;
  tasks?: string[];
  goal?: Goal;
  gap?: number;
  saving?: number;
  seed?: number;
  keep?: string[];
  /** Leave the baseline's earlier runs out too. */
  fresh?: boolean;
  /** The candidates that were tested on the same held-out tasks before. */
  earlierTests?: number;
}

export const DEFAULT_GAP = 0.15;
const START_ANEW = "For a new decision, give `decide` --again, or use another --tag or --out.";

export function armsAsked(
  campaign: Campaign,
  { configs, since }: Pick<DecisionRequest, "configs" | "since">,
): string[] {
  const arms = configs.map((config) => armOf(config, campaign).arm);
  if (since) arms.unshift(`${since.arm}@decision-${since.decision}`);
  const repeated = arms.find((arm, index) => arms.indexOf(arm) !== index);
  if (repeated === undefined) return arms;
  throw new UsageError(
    `${repeated} is named twice. To compare a config with itself, add one that extends it.`,
  );
}

function sameNames(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((name) => b.includes(name));
}

/** Whether any of the candidates already stands against the baseline, which is the first arm. */
export function compares(terms: Terms, [baseline, ...candidates]: readonly string[]): boolean {
  return terms.baseline === baseline && terms.candidates.some((arm) => candidates.includes(arm));
}

export function registeredTerms(campaign: Campaign, arms: readonly string[]): Terms | undefined {
  return loadTerms(campaign.out, campaign.tag).find((terms) => compares(terms, arms));
}

/** With those that it then left out. */
export function tasksAsked({ tasks, left_out = [] }: Terms): string[] {
  return distinct([...tasks, ...left_out.map(({ task }) => task)]);
}

function changedChoices(terms: Terms, request: DecisionRequest, candidates: string[]): string[] {
  const { tasks = terms.tasks, goal = terms.goal, gap = terms.gap, seed = terms.seed } = request;
  const { saving = terms.saving, keep = terms.keep ?? [], fresh } = request;
  const leftOut = terms.left_out?.map(({ task }) => task) ?? [];
  const areSameTasks = terms.since
    ? terms.tasks.every((task) => tasks.includes(task))
    : sameNames(tasks.filter((task) => !leftOut.includes(task)), terms.tasks);
  return [
    !sameNames(candidates, terms.candidates) && `the candidates ${listed(terms.candidates)}`,
    !areSameTasks && `the tasks ${listed(terms.tasks)}`,
    goal !== terms.goal && `the goal ${terms.goal}`,
    gap !== terms.gap && `a gap of ${percent(terms.gap)}`,
    saving !== terms.saving && `a saving of ${percent(terms.saving)}`,
    !sameNames(keep, terms.keep ?? []) && `the rules to keep ${listed(terms.keep ?? ["(none)"])}`,
    Boolean(fresh) && !terms.fresh && "no --fresh",
    seed !== terms.seed && `the seed ${terms.seed}`,
  ].filter((change) => change !== false);
}

function cellsOf(
  { configs }: DecisionRequest,
  tasks: readonly string[],
): { config: string; task: string }[] {
  return configs.flatMap(({ name }) => tasks.map((task) => ({ config: name, task })));
}

export function inputsOf(
  campaign: Campaign,
  request: DecisionRequest,
  tasks: readonly string[],
): ReturnType<typeof inputsOfMatrix> {
  return inputsOfMatrix(cellsOf(request, tasks), campaign);
}

/** Throws unless the command line asks for this decision, and the bench still has its tasks. */
export function requireSameChoices(
  campaign: Campaign,
  request: DecisionRequest,
  terms: Terms,
): void {
  const path = outPath(campaign.out, "decisions");
  const tasks = request.tasks && independentTasks(campaign.bench, request.tasks);
  const choices = changedChoices(
    terms,
    { ...request, tasks },
    armsAsked(campaign, request).slice(1),
  );
  if (choices.length > 0) {
    throw new UsageError(
      `${path} holds this decision with ${choices.join(" and ")}. Only the budget may change. ` +
        `To go on, give only ${armsToRun(terms).join(" ")}${
          terms.since ? ", --since" : ""
        } and --budget. ${START_ANEW}`,
    );
  }
  const gone = terms.tasks.filter((task) => !campaign.bench.taskNames.includes(task));
  if (gone.length === 0) return;
  throw new UsageError(
    `${path} holds this decision with ${listed(gone)}, which the bench no longer has. ` +
      `Put that back to go on. ${START_ANEW}`,
  );
}

export async function requireSameInputs(
  campaign: Campaign,
  request: DecisionRequest,
  terms: Terms,
): Promise<void> {
  const changes = changedInputs(terms.inputs, await inputsOf(campaign, request, terms.tasks));
  if (changes.length === 0) return;
  const path = outPath(campaign.out, "decisions");
  const beganOpen = terms.inputs.configs?.[terms.baseline]?.network === "open";
  const wayOut = beganOpen && campaign.network.network ? TO_STAY_OPEN : "Undo that to go on.";
  throw new UsageError(`${path}: ${listed(changes, 3)}. ${wayOut} ${START_ANEW}`);
}

function announceUnusedTasks({ bench }: Campaign, request: DecisionRequest, terms: Terms): void {
  const unused = independentTasks(bench, bench.taskNames).filter((task) =>
    !tasksAsked(terms).includes(task)
  );
  if (request.tasks || terms.since || unused.length === 0) return;
  announce(
    `This decision keeps the ${plural(terms.tasks.length, "task")} that it began with, ` +
      `and leaves out ${listed(unused)}. ${START_ANEW}`,
  );
}

/** By arm, the highest rep that the campaign has. */
function lastReps({ out, tag }: Campaign, arms: readonly string[]): Record<string, number> {
  const metas = [...new RunIndex(out).current().values()].map(({ meta }) => meta);
  return Object.fromEntries(arms.map((arm) => {
    const reps = metas.filter((meta) => meta.arm === arm && meta.tag === tag).map(({ rep }) => rep);
    return [arm, most([0, ...reps])];
  }));
}

/**
 * A candidate may have been chosen for its earlier runs, so they cannot also be its test.
 * The baseline's say nothing of a saving, so for `cheaper` they leave a whole round of the
 * decision's own pairs before a verdict can come.
 */
function skippedReps(
  campaign: Campaign,
  terms: Pick<Terms, "baseline" | "candidates" | "tasks" | "goal" | "gap" | "fresh">,
): Record<string, number> {
  const { baseline, tasks, goal, gap, fresh } = terms;
  const { [baseline]: stored, ...ofCandidates } = lastReps(campaign, armsIn(terms));
  if (fresh) return { [baseline]: stored, ...ofCandidates };
  if (goal !== "cheaper") return ofCandidates;
  const usableRounds = Math.max(0, Math.floor(fewestPairs(gap) / tasks.length) - 1);
  return { [baseline]: Math.max(0, stored - usableRounds), ...ofCandidates };
}

function requireReusableBaseline(campaign: Campaign, terms: Terms): void {
  const earlier = loadRuns(campaign.out, campaign).runs.filter(({ arm }) => arm === terms.baseline);
  const changes = storedOf(earlier).flatMap((run) => changedInputs(terms.inputs, inputsOfRun(run)));
  if (changes.length === 0) return;
  throw new UsageError(
    `earlier runs of ${terms.baseline} do not fit this decision. ${listed(distinct(changes), 3)} ` +
      "in them. After a change to an oracle, score them again with `flowbench finalize`. " +
      START_ANEW,
  );
}

/** Each rule as the configs spell it. A rule that a config lacks could never be seen broken. */
export function rulesToKeep(configs: readonly Config[], names: readonly string[]): string[] {
  return names.map((typed) => {
    const [rule] = configs.map(({ name, conformance }) => {
      const known = distinct([
        ...Object.keys(conformance?.rules ?? {}),
        LINT_RULE,
        ...Object.keys(HABITS),
      ]);
      const found = matchName(typed, known);
      if (found !== undefined) return found;
      throw new UsageError(
        `--keep: for ${name}, ${unknownName("rule", typed, known)}. ` +
          'Give every config the rule under "conformance".',
      );
    });
    return rule;
  });
}

/** The tasks that a new decision starts from. */
export function benchTasks({ bench }: Campaign, request: Pick<DecisionRequest, "tasks">): string[] {
  // With no task at all, `task` throws the error that says how to make one.
  const all = bench.taskNames.length > 0 ? bench.taskNames : [bench.task().name];
  return independentTasks(bench, request.tasks ?? all);
}

async function newTerms(campaign: Campaign, request: DecisionRequest): Promise<Terms> {
  const [baseline, ...candidates] = armsAsked(campaign, request);
  const { goal = "better", gap = DEFAULT_GAP, saving = DEFAULT_SAVING, fresh = false } = request;
  const fair = await fairTasks(campaign, cellsOf(request, benchTasks(campaign, request)));
  const since = request.since &&
    storedBaseline(campaign, request.since, await inputsOf(campaign, request, fair.tasks));
  const tasks = fair.tasks.filter((name) => since?.runs.some(({ task }) => task === name) ?? true);
  const choices = { baseline, candidates, tasks, goal, gap, saving, fresh };
  const terms: Terms = {
    id: allTerms(campaign.out).length + 1,
    registered_at: new Date().toISOString(),
    tag: campaign.tag,
    series: request.series,
    since,
    ...choices,
    left_out: fair.leftOut.length > 0 ? fair.leftOut : undefined,
    keep: request.keep,
    earlier_tests: request.earlierTests,
    seed: request.seed ?? 1 + crypto.getRandomValues(new Uint32Array(1))[0],
    budget_usd: request.budgetUsd,
    skipped_reps: skippedReps(campaign, choices),
    inputs: await inputsOf(campaign, request, tasks),
  };
  if (!request.fresh) requireReusableBaseline(campaign, terms);
  return terms;
}

/** A commit and its feature are not two independent tasks, so only the feature is taken. */
function independentTasks(bench: Bench, tasks: readonly string[]): string[] {
  const overlapping = overlappingTasks(bench, tasks);
  for (const [feature, parts] of groupBy([...overlapping], ([, feature]) => feature)) {
    const names = parts.map(([name]) => name);
    announceOnce(`${feature} stands in for ${listed(names)}, with which it shares commits.`);
  }
  return tasks.filter((task) => !overlapping.has(task));
}

/** The registered terms, once they are seen to hold still, or else new ones. It writes nothing. */
export async function termsFor(campaign: Campaign, request: DecisionRequest): Promise<Terms> {
  const registered = registeredTerms(campaign, armsAsked(campaign, request));
  if (registered === undefined) return await newTerms(campaign, request);
  requireSameChoices(campaign, request, registered);
  await requireSameInputs(campaign, request, registered);
  announceUnusedTasks(campaign, request, registered);
  return registered;
}

/** Freezes the terms, unless they are frozen, or the folder's runs would refuse their jobs. */
export function register(campaign: Campaign, terms: Terms, jobs: readonly Job[]): Promise<void> {
  return withRunsLock(campaign.out, () => {
    const state = readFolderState(new RunIndex(campaign.out));
    for (const spec of distinct(jobs.map((job) => job.spec))) refuseOtherConditions(spec, state);
    const registered = registeredTerms(campaign, armsIn(terms));
    if (registered === undefined) saveTerms(campaign.out, terms);
    else if (registered.registered_at !== terms.registered_at) {
      throw new UsageError("another process has just begun this decision. Run it again to join.");
    }
  });
}
