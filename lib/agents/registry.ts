import { UsageError } from "../system/errors.ts";
import { matchName, unknownName } from "../system/suggest.ts";
import { acp } from "./acp/any_agent.ts";
import { copilot } from "./copilot/copilot.ts";
import { gemini } from "./gemini/gemini.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex/codex.ts";
import { command } from "./command/command.ts";
import { opencode } from "./opencode/opencode.ts";

export const AGENTS: readonly Agent[] = [claude, opencode, codex, copilot, gemini, acp, command];

export function agentNamed(name: string): Agent {
  const names = AGENTS.map((agent) => agent.name);
  const found = matchName(name, names);
  if (found === undefined) throw new UsageError(unknownName("agent", name, names));
  return AGENTS[names.indexOf(found)];
}

/** Packs and most repos' instructions are written for this agent. */
export const PLUGIN_HOST: typeof claude = claude;
