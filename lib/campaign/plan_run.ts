import type { Agent, Install } from "../agents/agent.ts";
import type { ManagedSettings } from "../agents/managed_settings.ts";
import { agentNamed } from "../agents/registry.ts";
import type { Config } from "../bench/config.ts";
import type { Task } from "../bench/task.ts";
import { collisions, loadPacks, type Pack } from "../packs/pack.ts";
import type { Conditions } from "../runs/meta.ts";
import { hashValue } from "../system/hash.ts";
import { announce } from "../system/progress.ts";
import { type Dependencies, dependenciesFor, toolModules } from "../workspace/dependencies.ts";
import { type TaskRepo, taskRepo } from "../workspace/task_repo.ts";
import { armOf } from "./arm.ts";
import type { Campaign } from "./campaign.ts";
import { flowHash } from "./flow_hash.ts";
import { usableManagedSettings } from "./managed_settings.ts";
import { requireEffort, requireKeysInUse, requirePrice } from "./preconditions.ts";
import { announceRepoSettings } from "./repo_settings.ts";
import { shellCondition } from "./shell_mode.ts";
import { packCommands } from "./shell_policy.ts";

/** The worker or the PO. */
export interface Role {
  agent: Agent;
  install: Install;
  model: string;
}

/** Everything a run needs but its rep, checked and fetched. */
export interface RunSpec {
  campaign: Campaign;
  task: Task;
  config: Config;
  arm: string;
  packs: Pack[];
  repo: TaskRepo;
  dependencies: Dependencies | null;
  worker: Role;
  po: Role;
  managed: ManagedSettings | null;
  conditions: Conditions;
}

/** Checks and fetches all that a config's runs on a task need. It spends nothing. */
export async function planRun(
  campaign: Campaign,
  what: { config: Config; task: Task },
): Promise<RunSpec> {
  const { config, task } = what;
  const { settings, typed, bench } = campaign;
  const { arm, agent, model, effort } = armOf(config, campaign);
  const poAgent = settings.poAgent ? agentNamed(settings.poAgent) : agent;
  const poModel = settings.poModel ?? (poAgent === agent ? agent.poModelFor?.(model) : null) ??
    poAgent.defaultModel;
  if (typed.agent && settings.poModel && !typed.poModel && !settings.poAgent) {
    announce(
      `warning: the PO runs on ${agent.name} with ${poModel}, from the settings. Give --po-model if that is another agent's.`,
    );
  }
  requirePrice({ agent, model }, settings);
  requirePrice({ agent: poAgent, model: poModel }, settings);
  const packs = await loadPacks(bench, { config, agent: agent.name });
  requireKeysInUse(config, { agent, poAgent, typed });
  poAgent.review?.({ config, model: poModel, packs: [] });
  for (const warning of [...collisions(packs), ...agent.review?.({ config, model, packs }) ?? []]) {
    announce(`warning: ${config.name}: ${warning}`);
  }
  const { shell, rehearsal } = campaign;
  const sandboxed = campaign.sandbox.enforces;
  const managed = await usableManagedSettings(agent, { shell, sandboxed, rehearsal, packs });
  if (poAgent !== agent) {
    await usableManagedSettings(poAgent, { shell: "listed", sandboxed, rehearsal, packs: [] });
  }
  const repo = await taskRepo(task);
  await announceRepoSettings(repo, agent);
  await toolModules(task);
  const dependencies = await dependenciesFor(task, repo);
  const worker = { agent, model, install: await campaign.install(agent, config) };
  if (effort !== null) await requireEffort(effort, { ...worker, config });
  const po = { agent: poAgent, model: poModel, install: await campaign.install(poAgent, config) };
  const cap = (key: keyof Task["caps"]): number => typed[key] ?? task.caps[key] ?? settings[key];
  const addedCommands = packCommands(packs, shell);
  const conditions: Conditions = {
    agent: agent.name,
    agent_version: worker.install.version,
    model,
    effort,
    po_agent: poAgent.name,
    po_model: poModel,
    caps: {
      max_turns: cap("maxTurns"),
      max_steps: cap("maxSteps"),
      timeout_s: Math.round(cap("timeoutMinutes") * 60_000) / 1000,
      run_budget_usd: settings.runBudgetUsd ?? null,
    },
    repo: repo.commit,
    prompt: task.hashes.prompt,
    brief: task.hashes.brief,
    task: task.hashes.task,
    flow: flowHash(config, packs),
    packs: Object.fromEntries(packs.map((pack) => [pack.name, pack.hash])),
    ...shellCondition(shell),
    ...addedCommands.length > 0 && { pack_commands: hashValue(addedCommands) },
    ...managed && shell !== "unrecorded" && { managed_settings: managed.hash },
  };
  return {
    campaign,
    task,
    config,
    arm,
    packs,
    repo,
    dependencies,
    worker,
    po,
    managed,
    conditions,
  };
}
