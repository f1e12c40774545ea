// What one stored run did with each part of its config.

import { unseenCalls } from "../../accounting/stages.ts";
import { injectedText } from "../../agents/framing.ts";
import { toolSafe } from "../../agents/mcp_servers.ts";
import { agentNamed } from "../../agents/registry.ts";
import type { Prices } from "../../bench/prices.ts";
import { priceCall, tariffFor } from "../../accounting/tariff.ts";
import type { Part } from "../../run/setup/parts.ts";
import type { AgentEvent, CallEvent, ToolEvent } from "../../store/agent_event.ts";
import { promptTokens, tokens } from "../../system/tokens.ts";
import { FRONT_MATTER } from "../../packs/front_matter.ts";
import type { Stage, TurnRecord } from "../../store/ledger.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { sumIfKnown } from "../../stats/summary.ts";

export interface RunRecord {
  turns: TurnRecord[];
  tools: ToolEvent[];
  calls: CallEvent[];
  /** All that hooks gave the model. */
  injected: string;
}

export interface Use {
  fired: boolean;
  /** Null if a price is unknown. */
  usd: number | null;
}

/** The usual rule of thumb for English text. */
const BYTES_PER_TOKEN = 4;
/** How many characters of a text tell it from others. */
const TELLING = { least: 12, most: 200 };

/** A turn's model calls. A later event with the same id refines an earlier one. */
export function callsIn(events: readonly AgentEvent[]): CallEvent[] {
  const latest = new Map<string, CallEvent>();
  for (const event of events.filter((event) => event.type === "call")) {
    if (event.final || !latest.get(event.id)?.final) latest.set(event.id, event);
  }
  return [...latest.values()];
}

export function usdOfCall(call: CallEvent, prices: Prices): number | null {
  return call.usd ?? priceCall(call, tariffFor(prices, call.model));
}

export function readRunRecord(run: StoredRun): RunRecord {
  const tools: ToolEvent[] = [];
  const calls: CallEvent[] = [];
  const injected: string[] = [];
  for (const turn of run.readEvidence({ ...agentNamed(run.meta.agent), whole: true })) {
    const events = [...turn.events];
    for (const event of events) {
      if (event.type === "tool") tools.push({ ...event, input: null });
      if (event.type === "hook") injected.push(injectedText(event.output));
    }
    calls.push(...callsIn(events));
  }
  return { turns: run.readTurns(), tools, calls, injected: withoutSpace(injected.join("")) };
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

/** Whether a hook gave the model the start of one of the part's files. */
function isInjected({ pages = [] }: Part, { injected }: RunRecord): boolean {
  return pages.map((page) => withoutSpace(page.replace(FRONT_MATTER, "")).slice(0, TELLING.most))
    .some((start) => start.length >= TELLING.least && injected.includes(start));
}

function hookUse({ name, callsModel }: Part, { turns }: RunRecord): Use {
  const calls = callsModel ? unseenCalls(turns) : [];
  const isReported = turns.some(({ hooks }) => hooks.some(({ event }) => event === name));
  return { fired: isReported || calls.length > 0, usd: dollarsOf(calls) };
}

/** A plugin's part is called by its own name, or by the plugin's and its own. */
function isCalled(called: string, name: string): boolean {
  return [called, called.slice(called.indexOf(":") + 1)].includes(name);
}

/** CLIs name a server's tools `mcp__SERVER__tool`, with a plugin's name before the server's. */
function isServersTool(tool: string, server: string): boolean {
  const [prefix, owner = ""] = tool.split("__");
  const spelt = toolSafe(server);
  const isPlugins = owner.startsWith("plugin_") && owner.endsWith(`_${spelt}`);
  return prefix === "mcp" && (owner === spelt || isPlugins);
}

function dollarsOf(parts: readonly Pick<Stage, "usd" | "usd_list">[]): number | null {
  return sumIfKnown(parts.map(({ usd, usd_list }) => usd ?? usd_list));
}

function skillUse({ turns }: RunRecord, name: string): Use {
  const skills = turns.flatMap((turn) => turn.skills).filter(({ resolved }) => resolved);
  const stages = turns.flatMap((turn) => turn.segments)
    .filter(({ stage }) => isCalled(stage.replace(/ \[subagent\]$/, ""), name));
  return { fired: skills.some(({ skill }) => isCalled(skill, name)), usd: dollarsOf(stages) };
}

function subagentUse({ tools, calls }: RunRecord, name: string, prices: Prices): Use {
  const threads = tools
    .filter(({ kind, target }) => kind === "subagent" && isCalled(target, name))
    .map(({ id }) => id);
  const amounts = calls
    .filter(({ thread }) => thread !== null && threads.includes(thread))
    .map((call) => usdOfCall(call, prices));
  return { fired: threads.length > 0, usd: sumIfKnown(amounts) };
}

/** Null for a part that is always there and never fires, such as a section of the instructions. */
export function useOf(part: Part, record: RunRecord, prices: Prices): Use | null {
  const use = ownUse(part, record, prices);
  return use && { ...use, fired: use.fired || isInjected(part, record) };
}

function ownUse(part: Part, record: RunRecord, prices: Prices): Use | null {
  const { kind, name } = part;
  const { turns, tools } = record;
  switch (kind) {
    case "skill":
    case "command":
      return skillUse(record, name);
    case "subagent":
      return subagentUse(record, name, prices);
    case "hook":
      return hookUse(part, record);
    case "mcp":
      return { fired: tools.some((tool) => isServersTool(tool.name, name)), usd: 0 };
    case "stage": {
      const own = turns.filter(({ stage }) => stage === name);
      return { fired: own.length > 0, usd: dollarsOf(own) };
    }
    case "section":
    case "extra":
      return null;
  }
}

/** The start of a prompt is read from the cache if any of it is, and else written there or not. */
function rateOfStart(call: CallEvent): keyof CallEvent["tokens"] {
  const kinds = ["cache_read", "cache_write_1h", "cache_write"] as const;
  return kinds.find((kind) => call.tokens[kind] > 0) ?? "input";
}

/** What one more byte in each request of the main conversation would have cost this run. */
export function usdPerStandingByte({ calls }: RunRecord, prices: Prices): number | null {
  return sumIfKnown(
    calls.filter(({ thread }) => thread === null).map((call) => {
      const byte = tokens({ [rateOfStart(call)]: 1 / BYTES_PER_TOKEN });
      const prompt = promptTokens(call.tokens);
      return priceCall({ tokens: byte, prompt }, tariffFor(prices, call.model));
    }),
  );
}
