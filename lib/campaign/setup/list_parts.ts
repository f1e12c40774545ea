import type { Config } from "../../bench/config.ts";
import type { Task } from "../../bench/task.ts";
import { loadPacks } from "../../packs/pack.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { armOf } from "../arm.ts";
import type { Campaign } from "../campaign.ts";
import { type Remainder, remainderOf } from "./leave_out.ts";

/**
 * The parts that a config has on a task, less those in its `without`. It spends nothing.
 * `{ ...config, name, without }` is the config without some of them.
 */
export async function listParts(
  campaign: Campaign,
  { config, task }: { config: Config; task: Task },
): Promise<Remainder> {
  const { agent } = armOf(config, campaign);
  const packs = await loadPacks(campaign, { config, agent: agent.name });
  const repo = await taskRepo(task);
  return await remainderOf({ task, config, packs, repo, agent, sandbox: campaign.sandbox });
}
