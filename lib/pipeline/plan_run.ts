import type { Agent, Install } from "../agents/agent.ts";
import type { ManagedSettings } from "../agents/managed_settings.ts";
import { agentNamed, OWN_COMMAND } from "../agents/registry.ts";
import type { Bench } from "../bench/bench.ts";
import type { Config } from "../bench/config.ts";
import { NAME_PATTERN, NAME_RULE } from "../bench/fields.ts";
import {
  environmentSettings,
  layerSettings,
  readUserSettings,
  type Settings,
  type SettingsLayer,
} from "../bench/settings.ts";
import type { Task } from "../bench/task.ts";
import { collisions, loadPacks, type Pack } from "../packs/pack.ts";
import type { Conditions } from "../runs/meta.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { hashValue } from "../system/hash.ts";
import { announce } from "../system/progress.ts";
import { type Dependencies, dependenciesFor, toolModules } from "../workspace/dependencies.ts";
import { type BenchSandbox, chooseSandbox } from "../workspace/bench_sandbox.ts";
import { type TaskRepo, taskRepo } from "../workspace/task_repo.ts";
import { flowHash } from "./config_terms.ts";
import { usableManagedSettings } from "./managed_settings.ts";
import { requireEffort, requireKeysInUse, requirePrice } from "./preconditions.ts";
import { announceRepoSettings } from "./repo_settings.ts";
import { chooseShell, type ShellMode, shellTerm } from "./shell_mode.ts";
import { packCommands } from "./shell_policy.ts";

/** What a command line asks of its runs. */
export interface RunRequest {
  /** With `rehearsal/` already in it, for a rehearsal. */
  out: string;
  rehearsal: boolean;
  tag: string | null;
  /** Settings given as flags. */
  flags: SettingsLayer;
  /** By agent. */
  executables: Record<string, string | undefined>;
  keepNodeModules: boolean;
}

/** What all the runs of one command share. */
export interface Campaign extends RunRequest {
  bench: Bench;
  settings: Settings;
  /** The environment's settings and the flags, which override a config and a task. */
  typed: SettingsLayer;
  sandbox: BenchSandbox;
  shell: ShellMode;
  /** Each agent is located once, which holds its version. */
  install(agent: Agent, config?: Config): Promise<Install>;
}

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

export function settingsFor(
  bench: Pick<Bench, "settings"> | null,
  flags: SettingsLayer = {},
): { settings: Settings; typed: SettingsLayer } {
  const given = Object.fromEntries(
    Object.entries(flags).filter(([, value]) => value !== undefined),
  );
  const typed = { ...environmentSettings(), ...given };
  return {
    settings: layerSettings({ user: readUserSettings(), bench: bench?.settings ?? {}, typed }),
    typed,
  };
}

export function checkTag(tag: string | null): void {
  if (tag !== null && !NAME_PATTERN.test(tag)) {
    throw new UsageError(`the tag "${tag}" cannot be used. A tag has ${NAME_RULE}.`);
  }
}

export async function openCampaign(bench: Bench, request: RunRequest): Promise<Campaign> {
  checkTag(request.tag);
  const { settings, typed } = settingsFor(bench, request.flags);
  const installs = new Map<string, Promise<Install>>();
  return {
    ...request,
    bench,
    settings,
    typed,
    sandbox: await chooseSandbox(bench, { settings, out: request.out }),
    shell: await chooseShell(settings.shell, { ...request, bench: bench.name }),
    install(agent, config): Promise<Install> {
      const argv = agent === OWN_COMMAND ? config?.command : undefined;
      const key = JSON.stringify([agent.name, argv]);
      const own = argv && { argv, root: bench.root };
      if (!installs.has(key)) installs.set(key, agent.locate(request.executables[agent.name], own));
      return installs.get(key) as Promise<Install>;
    },
  };
}

export interface Arm {
  arm: string;
  agent: Agent;
  model: string;
  effort: string | null;
}

function agentOf(config: Config, usual: Settings): Agent {
  try {
    return agentNamed(config.agent ?? usual.agent);
  } catch (error) {
    throw config.agent && config.errorAt?.("agent", messageOf(error)) || error;
  }
}

/** An override that changes the config makes an arm of its own, such as `bare@codex`. */
export function armOf(config: Config, { bench, typed }: Pick<Campaign, "bench" | "typed">): Arm {
  const usual = layerSettings({ user: readUserSettings(), bench: bench.settings, typed: {} });
  const ownAgent = agentOf(config, usual);
  const agent = typed.agent ? agentNamed(typed.agent) : ownAgent;
  // A model that was named for one agent means nothing to another.
  const usualModel = agent === agentNamed(usual.agent) ? usual.model : undefined;
  const ownModel = (agent === ownAgent ? config.model : undefined) ?? usualModel ??
    agent.defaultModel;
  const ownEffort = config.effort ?? usual.effort ?? null;
  const [model, effort] = [typed.model ?? ownModel, typed.effort ?? ownEffort];
  const changes = [
    agent !== ownAgent && agent.name,
    model !== ownModel && model,
    effort !== ownEffort && effort,
  ];
  return { arm: [config.name, ...changes.filter(Boolean)].join("@"), agent, model, effort };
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
    ...shellTerm(shell),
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
