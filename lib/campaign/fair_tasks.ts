import type { Config } from "../bench/config.ts";
import type { MatrixEntry } from "../bench/matrix_file.ts";
import type { Task } from "../bench/task.ts";
import { armOf } from "../run/plan/arm.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { answerInConfig } from "../run/setup/given_texts.ts";
import { PackHoldsAnswer, setupRequest } from "../run/setup/packs.ts";
import type { LeftOutTask } from "../store/decisions.ts";
import { distinct, groupBy } from "../system/collections.ts";
import { UsageError } from "../system/errors.ts";
import { announceOnce } from "../system/progress.ts";

async function firstAnswer(
  campaign: Campaign,
  configs: readonly Config[],
  task: Task,
): Promise<LeftOutTask | undefined> {
  for (const config of configs) {
    const reason = await setupRequest(campaign, { config, task }).then(answerInConfig, (error) => {
      if (error instanceof PackHoldsAnswer) return `${error.need}, which holds the answer`;
      throw error;
    });
    if (reason) return { task: task.name, config: armOf(config, campaign).arm, reason };
  }
  return undefined;
}

/**
 * Leaves out, for all the configs, each task that one of them gives away. On such a task, a
 * comparison would measure who was told the answer.
 */
export async function fairTasks(
  campaign: Campaign,
  cells: readonly { config: string; task: string }[],
): Promise<{ tasks: string[]; leftOut: LeftOutTask[] }> {
  const { bench } = campaign;
  const tasks: string[] = [];
  const leftOut: LeftOutTask[] = [];
  for (const [task, ofTask] of groupBy(cells, ({ task }) => task)) {
    const configs = distinct(ofTask.map(({ config }) => bench.config(config)));
    const found = await firstAnswer(campaign, configs, bench.task(task));
    if (found === undefined) tasks.push(task);
    else {
      announceOnce(`Left out for every config: ${task}. With ${found.config}, ${found.reason}.`);
      leftOut.push(found);
    }
  }
  if (tasks.length > 0) return { tasks, leftOut };
  throw new UsageError(
    "no task is left, since the configs give every one away. Take the passages above out of them, " +
      "or mine commits that are newer than they are.",
  );
}

/** The same for a matrix, if it compares configs. */
export async function fairEntries(
  campaign: Campaign,
  entries: readonly MatrixEntry[],
): Promise<readonly MatrixEntry[]> {
  if (distinct(entries.map(({ config }) => config)).length < 2) return entries;
  const { tasks } = await fairTasks(campaign, entries);
  return entries.filter(({ task }) => tasks.includes(task));
}
