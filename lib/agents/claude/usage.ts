// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import { join } from "@std/path";
import type { CallEvent, ModelTotal, Thread, TotalEvent } from "../../store/agent_event.ts";
import { readTextIfAny, unlessDenied, walk } from "../../system/files.ts";
import { createTail, parseLine } from "../../system/lines.ts";
import { countOf, type Tokens, tokens } from "../../system/tokens.ts";
import type { Place, SideReader } from "../agent.ts";
import { configFolder } from "./connect.ts";

/**
 * The stream gives a subagent's usage only as each call starts.
 * Its transcript has the final counts.
 */
export function createSideReader(place: Place): SideReader {
  const projects = join(configFolder(place.home), "projects");
  const tail = createTail();
  const usageLines = (path: string): string[] => {
    const thread = parseLine(readTextIfAny(path.replace(/\.jsonl$/, ".meta.json")) ?? "")
      ?.toolUseId;
    const agent = /agent-([^/]*)\.jsonl$/.exec(path)?.[1];
    return tail(path).map(parseLine).filter((line) => line?.type === "assistant").map(
      ({ message }) => {
        const { id, model, usage, stop_reason } = message;
        return JSON.stringify({
          type: "subagent_usage",
          thread,
          agent,
          message: { id, model, usage, stop_reason },
        });
      },
    );
  };
  return () => {
    // What a container's root keeps private is read by a later call.
    const transcripts = unlessDenied(() => walk(projects)).filter((path) =>
      /\/subagents\/(.*\/)?agent-[^/]*\.jsonl$/.test(path)
    );
    return Promise.resolve(
      transcripts.flatMap((path) => unlessDenied(() => usageLines(join(projects, path)))),
    );
  };
}

/** The name that the CLI gives to messages that it makes up itself. */
const NO_MODEL = "<synthetic>";

/** Before this version, the total starts again from zero at each resume. */
const CUMULATIVE_SINCE = "2.1.277";

function splitWrites(all: unknown, oneHour: unknown): Partial<Tokens> {
  return {
    cache_write: Math.max(0, countOf(all) - countOf(oneHour)),
    cache_write_1h: countOf(oneHour),
  };
}

/** The call behind a message of the API; none if no model wrote it. */
export function callEvent(message: any, thread: Thread, final: boolean): CallEvent[] {
  const { id, model, usage } = message;
  if (model === NO_MODEL) return [];
  const used = tokens({
    input: countOf(usage?.input_tokens),
    output: countOf(usage?.output_tokens),
    cache_read: countOf(usage?.cache_read_input_tokens),
    ...splitWrites(
      usage?.cache_creation_input_tokens,
      usage?.cache_creation?.ephemeral_1h_input_tokens,
    ),
  });
  const extras = {
    fast: usage?.speed === "fast",
    usOnly: usage?.inference_geo === "us",
    searches: countOf(usage?.server_tool_use?.web_search_requests),
  };
  return [{ type: "call", id, thread, model: String(model), tokens: used, extras, final }];
}

/**
 * The call behind an `assistant` line. `streaming` is the id of the main thread's latest stream.
 */
export function shownCall(message: any, thread: Thread, streaming?: string): CallEvent[] {
  if (message.id === streaming) return callEvent(message, thread, false);
  // When a stream fails the CLI asks again without one, and that answer comes whole.
  const isWhole = thread === null && Boolean(message.stop_reason);
  return callEvent(message, thread, isWhole).map((call) => ({ ...call, unstreamed: true }));
}

/** The CLI bills a model that it does not know at its default model's rates. */
function isGuess(model: string, { costBasis, costUSD }: any): boolean {
  if (costBasis === "managed") return false;
  // Older versions do not say, and know only Claude.
  const isKnown = costBasis === undefined ? /claude/i.test(model) : costBasis === "list";
  return !isKnown || countOf(costUSD) === 0;
}

function modelTotal(model: string, usage: any): ModelTotal {
  return {
    usd: countOf(usage.costUSD),
    guessed: isGuess(model, usage),
    searches: countOf(usage.webSearchRequests),
    tokens: tokens({
      input: countOf(usage.inputTokens),
      output: countOf(usage.outputTokens),
      cache_read: countOf(usage.cacheReadInputTokens),
      ...splitWrites(usage.cacheCreationInputTokens, usage.cacheCreationEphemeral1hInputTokens),
    }),
  };
}

/** The bill on a `result` line. */
export function totalEvent(line: any, version: string): TotalEvent {
  const models = Object.entries(line.modelUsage ?? {})
    .map(([model, usage]) => [model, modelTotal(model, usage)]);
  return {
    type: "total",
    session: line.session_id,
    restarts: version !== "" &&
      version.localeCompare(CUMULATIVE_SINCE, "en", { numeric: true }) < 0,
    usd: line.total_cost_usd,
    models: Object.fromEntries(models),
  };
}
