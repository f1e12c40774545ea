import type { Agent } from "../agents/agent.ts";
import type { Bench } from "../bench/bench.ts";
import type { Config } from "../bench/config.ts";

function capitalized(name: string): string {
  return name.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}

/** What a report calls a config. Undefined where only its name tells it from others. */
export function configTitle(
  config: Config,
  { bench, agent }: { bench: Pick<Bench, "pack">; agent: Pick<Agent, "title"> },
): string | undefined {
  if (config.title) return config.title;
  const { model, effort, agentVersion, instructions, replacesInstructions, mcp, without } = config;
  const isPlain = ![model, effort, instructions, replacesInstructions, mcp, without].some(Boolean);
  if (!isPlain) return undefined;
  if (config.packs.length === 0) {
    const isOnlyTheCli = agentVersion || config.name === "bare";
    return agent.title && isOnlyTheCli ? `${agent.title} ${agentVersion ?? "alone"}` : undefined;
  }
  const packs = config.packs.map((name) => bench.pack(name).title ?? capitalized(name)).join(" + ");
  if (!config.agent && !agentVersion) return packs;
  return agent.title && `${packs} on ${[agent.title, agentVersion].filter(Boolean).join(" ")}`;
}
