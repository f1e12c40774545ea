import type { Agent, Install } from "../agents/agent.ts";
import { OWN_COMMAND } from "../agents/registry.ts";
import type { Config } from "../bench/config.ts";
import { LONG, ratesFor } from "../bench/prices.ts";
import type { Settings, SettingsLayer } from "../bench/settings.ts";
import { UsageError } from "../system/errors.ts";
import { unknownName } from "../system/suggest.ts";

export function requirePrice(role: { agent: Agent; model: string }, settings: Settings): void {
  if ((settings.budgetUsd ?? settings.runBudgetUsd) === undefined) return;
  const model = role.agent.modelBehind ? role.agent.modelBehind(role.model) : role.model;
  if (model === null || ratesFor(settings.prices, model)) return;
  const priced = Object.keys(settings.prices.models).filter((name) => !name.endsWith(LONG));
  throw new UsageError(
    `a budget cannot be kept with "${model}", which has no price. Add it under "prices" in your settings, ` +
      `or use one of: ${priced.join(", ")}`,
  );
}

/** A key that the agent would ignore means that the run is not the one that the config describes. */
export function requireKeysInUse(
  config: Config,
  run: { agent: Agent; poAgent: Agent; typed: SettingsLayer },
): void {
  const { agent, poAgent, typed } = run;
  const unused = config.primaryAgent !== undefined && !agent.hasPrimaryAgents
    ? "primaryAgent"
    : config.command && !typed.agent && ![agent, poAgent].includes(OWN_COMMAND) && "command";
  if (!unused) return;
  throw new UsageError(
    `${config.name} has "${unused}", which means nothing to ${agent.name}. Remove it, or choose the agent that it is for.`,
  );
}

export async function requireEffort(
  effort: string,
  { agent, install, config }: { agent: Agent; install: Install; config: Config },
): Promise<void> {
  const known = await agent.effortsInPlaceOf?.(effort, install);
  if (!known) return;
  const problem = unknownName("effort", effort, known);
  throw config.effort === effort && config.errorAt?.("effort", problem) || new UsageError(problem);
}
