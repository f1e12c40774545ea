import type { Agent, Install } from "../../agents/agent.ts";
import { executableAt, locate } from "../../agents/locate.ts";
import { type Config, mistakeIn } from "../../bench/config.ts";
import { BlockedError } from "../../system/errors.ts";
import { armOf } from "./arm.ts";
import type { Campaign } from "./campaign.ts";

const pinned = new Map<string, Promise<Install>>();

async function installVersion(agent: Agent, version: string, config: Config): Promise<Install> {
  const { distribution } = agent;
  if (distribution === undefined) {
    const message = `the agent ${agent.name} does not come from npm. Remove "agentVersion".`;
    throw mistakeIn(config, "agentVersion", message);
  }
  try {
    return await locate(agent, await executableAt(distribution, version));
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    const [name] = Object.keys(distribution.npm);
    const message = `cannot get ${agent.name} ${version}. \`npm view ${name} versions\` lists ` +
      `those that exist.\n${error.message}`;
    throw mistakeIn(config, "agentVersion", message);
  }
}

/** The version that the config pins, whatever PATH and the flags have, or else the campaign's. */
export function workerInstall(campaign: Campaign, config: Config): Promise<Install> {
  const { agent, version } = armOf(config, campaign);
  if (version === undefined) return campaign.install(agent, config);
  const key = `${agent.name} ${version}`;
  if (!pinned.has(key)) pinned.set(key, installVersion(agent, version, config));
  return pinned.get(key)!;
}
