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
  const cli = agent.title && `${agent.title} ${agentVersion ?? "alone"}`;
  if (config.packs.length === 0) return agentVersion || config.name === "bare" ? cli : undefined;
  const packs = config.packs.map((name) => bench.pack(name).title ?? capitalized(name)).join(" + ");
  return agentVersion ? `${packs} on ${cli}` : packs;
}
