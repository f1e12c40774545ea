// Which tasks a search may learn from, and which are kept to test what it found.

import type { Config } from "../../bench/config.ts";
import { originsOf } from "../../bench/origins.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import {
  changeHoldoutMemory,
  type HoldoutMemory,
  loadHoldoutMemory,
  type Split,
} from "../../store/search.ts";
import { distinct } from "../../system/collections.ts";
import { git } from "../../system/git/git.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { benchTasks } from "../decide/register.ts";
import { fairTasks } from "../fair_tasks.ts";

/** A third of these are open, and the rest are the fewest that a verdict should rest on. */
export const FEWEST_TASKS = 6;
const FEWEST_HELD_OUT = 4;

export interface DatedTask {
  name: string;
  /** Of the commit that it starts from. */
  time: number;
  /** Those that it was made from. */
  commits: string[];
}

/**
 * Holds out the newest two thirds, since an open task's repo has the answers of all older ones.
 * Null if too few are left. `opened` has the names and commits of the tasks that are known already.
 */
export function splitTasks(
  tasks: readonly DatedTask[],
  opened: readonly string[],
): Pick<Split, "open" | "holdout"> | null {
  const oldestFirst = tasks.toSorted((a, b) =>
    a.time - b.time || a.name.localeCompare(b.name, "en", { numeric: true })
  );
  const oldest = oldestFirst.slice(0, Math.floor(tasks.length / 3));
  const known = new Set([...opened, ...oldest.flatMap(marksOf)]);
  const isOpen = (task: DatedTask): boolean => marksOf(task).some((mark) => known.has(mark));
  const [open, holdout] = [true, false]
    .map((side) => oldestFirst.filter((task) => isOpen(task) === side).map(({ name }) => name));
  return tasks.length >= FEWEST_TASKS && holdout.length >= FEWEST_HELD_OUT
    ? { open, holdout }
    : null;
}

function marksOf({ name, commits }: Omit<DatedTask, "time">): string[] {
  return [name, ...commits];
}

/** A rehearsal learns nothing about the tasks, so the bench does not remember it. */
function memoryRoot({ bench, out, rehearsal }: Campaign): string {
  return rehearsal ? out : bench.root;
}

/** It writes nothing. A task that the config itself gives away is on neither side. */
export async function planSplit(
  campaign: Campaign,
  { whole, tasks }: { whole: Config; tasks?: string[] },
): Promise<ReturnType<typeof splitTasks>> {
  const { bench } = campaign;
  const asked = benchTasks(campaign, { tasks });
  if (asked.length < FEWEST_TASKS) return null;
  const fair = await fairTasks(campaign, asked.map((task) => ({ config: whole.name, task })));
  const dated = [];
  for (const name of fair.tasks) {
    const task = bench.task(name);
    const { gitDir, commit } = await taskRepo(task);
    const time = task.repo.git
      ? Number(await git(gitDir, ["show", "-s", "--format=%ct", commit]))
      : 0;
    dated.push({ name, time, commits: originsOf(bench, name) });
  }
  return splitTasks(dated, loadHoldoutMemory(bench.root).opened);
}

export function rememberOpened(campaign: Campaign, { open }: Split): Promise<void> {
  const marks = open.flatMap((name) => marksOf({ name, commits: originsOf(campaign.bench, name) }));
  return changeHoldoutMemory(memoryRoot(campaign), (memory) => {
    memory.opened = distinct([...memory.opened, ...marks]);
  });
}

function testsOn({ holdout }: Split, { tests }: HoldoutMemory): HoldoutMemory["tests"] {
  return tests.filter(({ tasks }) => tasks.some((task) => holdout.includes(task)));
}

/** How many finalists have met any of these held-out tasks. */
export function holdoutUses(campaign: Campaign, split: Split): number {
  return testsOn(split, loadHoldoutMemory(memoryRoot(campaign))).length;
}

/** Notes that a finalist meets the holdout, once, and gives how many did before it. */
export function useHoldout(campaign: Campaign, split: Split, candidate: string): Promise<number> {
  const isOwn = (test: HoldoutMemory["tests"][number]): boolean =>
    test.search === split.id && test.candidate === candidate;
  return changeHoldoutMemory(memoryRoot(campaign), (memory) => {
    if (!memory.tests.some(isOwn)) {
      memory.tests.push({ search: split.id, candidate, tasks: split.holdout });
    }
    return testsOn(split, memory).findIndex(isOwn);
  });
}
