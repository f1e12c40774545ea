import type { Agent, Install, ManagedRun } from "../../agents/agent.ts";
import { runsOwnCommand } from "../../agents/locate.ts";
import { type ManagedSettings, readManagedSettings } from "../../agents/managed_settings.ts";
import type { Config } from "../../bench/config.ts";
import { LONG, ratesFor } from "../../bench/prices.ts";
import type { Settings, SettingsLayer } from "../../bench/settings.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { unknownName } from "../../system/suggest.ts";

/** The agent's managed settings on this machine, if any. Throws if they would break the run. */
export async function usableManagedSettings(
  agent: Agent,
  run: ManagedRun,
): Promise<ManagedSettings | null> {
  const managed = agent.managed && await readManagedSettings(agent.managed);
  if (!managed) return null;
  const obstacles = agent.managed?.obstacles(managed.settings, run).filter(Boolean) ?? [];
  if (obstacles.length === 0) return managed;
  throw new BlockedError(
    `the managed settings of ${agent.name} (${managed.paths.join(", ")}) would break the run: ` +
      `${obstacles.join("; ")}.\nRun on a machine without them, or ask your administrator.`,
  );
}

export function requirePrice(role: { agent: Agent; model: string }, settings: Settings): void {
  if ((settings.budgetUsd ?? settings.runBudgetUsd) === undefined) return;
  const model = role.agent.modelBehind ? role.agent.modelBehind(role.model) : role.model;
  if (model === null || ratesFor(settings.prices, model)) return;
  const priced = Object.keys(settings.prices.models).filter((name) => !name.endsWith(LONG));
  throw new UsageError(
    `a budget cannot be kept with "${model}", which has no price. ` +
      `Add it under "prices" in your settings, or use one of: ${priced.join(", ")}`,
  );
}

interface ChosenAgents {
  agent: Agent;
  poAgent: Agent;
  typed: SettingsLayer;
}

function ignoredKey(config: Config, { agent, poAgent, typed }: ChosenAgents): string | null {
  if (config.primaryAgent !== undefined && !agent.honours.includes("primaryAgent")) {
    return "primaryAgent";
  }
  const runsCommand = runsOwnCommand(agent) || runsOwnCommand(poAgent);
  return config.command && !typed.agent && !runsCommand ? "command" : null;
}

/** If the agent ignored a key, the run would not be the one that the config describes. */
export function requireKeysInUse(config: Config, agents: ChosenAgents): void {
  const key = ignoredKey(config, agents);
  if (key === null) return;
  throw new UsageError(
    `${config.name} has "${key}", which means nothing to ${agents.agent.name}. ` +
      "Remove it, or choose the agent that it is for.",
  );
}

export async function requireEffort(
  effort: string,
  { agent, install, config }: { agent: Agent; install: Install; config: Config },
): Promise<void> {
  const known = await agent.effortsInPlaceOf?.(effort, install);
  if (!known) return;
  const problem = unknownName("effort", effort, known);
  if (config.effort === effort && config.errorAt) throw config.errorAt("effort", problem);
  throw new UsageError(problem);
}
