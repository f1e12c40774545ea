import type { Agent } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/registry.ts";
import type { Bench } from "../../bench/bench.ts";
import type { Config } from "../../bench/config.ts";
import type { Settings, SettingsLayer } from "../../bench/settings.ts";
import { messageOf } from "../../system/errors.ts";
import { savedSettings } from "./settings.ts";

/** A config with the command line's overrides. */
export interface Arm {
  /** Its name, such as `bare` or `bare@codex`. */
  arm: string;
  agent: Agent;
  model: string;
  effort: string | null;
  /** Of its CLI, if the config pins one. */
  version?: string;
}

function agentOf(config: Config, saved: Settings): Agent {
  try {
    return agentNamed(config.agent ?? saved.agent);
  } catch (error) {
    if (config.agent && config.errorAt) throw config.errorAt("agent", messageOf(error));
    throw error;
  }
}

/** An override that changes the config makes an arm of its own, such as `bare@codex`. */
export function armOf(
  config: Config,
  { bench, typed }: { bench: Pick<Bench, "settings">; typed: SettingsLayer },
): Arm {
  const saved = savedSettings(bench);
  const ownAgent = agentOf(config, saved);
  const agent = typed.agent ? agentNamed(typed.agent) : ownAgent;

  // A model that was named for one agent means nothing to another.
  const configModel = agent === ownAgent ? config.model : undefined;
  const savedModel = agent === agentNamed(saved.agent) ? saved.model : undefined;
  const ownModel = configModel ?? savedModel ?? agent.defaultModel;
  const model = typed.model ?? ownModel;

  const ownEffort = config.effort ?? saved.effort ?? null;
  const effort = typed.effort ?? ownEffort;

  const overrides = [
    agent !== ownAgent && agent.name,
    model !== ownModel && model,
    effort !== ownEffort && effort,
  ].filter(Boolean);
  const version = agent === ownAgent ? config.agentVersion : undefined;
  return { arm: [config.name, ...overrides].join("@"), agent, model, effort, version };
}
