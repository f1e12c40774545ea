// deno-lint-ignore-file no-explicit-any
import { billingName } from "../../bench/prices.ts";
import type { AgentEvent, CallEvent, EndEvent, Thread, ToolEvent } from "../../events/agent_event.ts";
import { countOf, tokens } from "../../events/tokens.ts";
import { CLOSING, type Closing, endEvent, isOutage, openCall, OPENING } from "../framing.ts";
import { succeeded, toolEvents, wasDenied } from "./tools.ts";

/** What a turn was asked to be. */
export type Asked = { model: string; agent: string | null };

function finishedCall(open: CallEvent, { tokens: counts, cost }: any): CallEvent {
  const used = tokens({
    input: countOf(counts.input),
    output: countOf(counts.output) + countOf(counts.reasoning),
    cache_read: countOf(counts.cache?.read),
    cache_write: countOf(counts.cache?.write),
  });
  // OpenCode gives 0 for a model that it has no price for. That call is priced from our table, or not at all.
  return { ...open, model: billingName(open.model, used), tokens: used, final: true, ...cost > 0 && { usd: cost } };
}

function endForError({ name, data }: any): EndEvent {
  const text = String(data?.message ?? name);
  if (name === "ProviderAuthError" || /api key is missing/i.test(text)) {
    return endEvent("provider_error", text, { status: 401 });
  }
  if (/model not found/i.test(text)) return endEvent("provider_error", text, { status: 404 });
  const fromProvider = name === "APIError" || name === "ContextOverflowError";
  return endEvent(fromProvider ? "provider_error" : "error", text, { status: data?.statusCode ?? null });
}

/** Reads the observer's lines. What OpenCode prints repeats some of them, and stands in for any that were lost. */
class Turn {
  #asked: Asked = { model: "", agent: null };
  #root: string | undefined;
  #seen = new Set<string>();
  #models = new Map<string, string>();
  /** A message is one call, unless a retry made it several. One that broke off stays open. */
  #steps = new Map<string, number>();
  #hasFinishedStep = false;
  #threads = new Map<string, string>();
  #tools = new Map<string, ToolEvent[]>();
  #denials: EndEvent["denials"] = [];
  #answer = { message: "", text: "" };
  #error: any;
  #outage: EndEvent | undefined;
  #outOfSteps = false;
  /** The sessions whose next call sums their context up. */
  #compacting = new Set<string>();

  read(line: any): AgentEvent[] {
    switch (line.type) {
      case OPENING:
        this.#asked = line;
        return [];
      case "observed.prompt":
        return this.#start(line);
      case "observed.message":
        this.#models.set(line.id, line.model);
        return [];
      case "observed.retry":
        return [{ type: "retry", status: null }];
      case "observed.step_limit":
        this.#outOfSteps = true;
        return [];
      case "observed.error":
      case "error":
        this.#error ??= line.error;
        return [];
      case "observed.subagent_error":
        // OpenCode answers an overflow by compacting.
        if (line.error?.name !== "ContextOverflowError") this.#outage ??= [endForError(line.error)].find(isOutage);
        return [];
      case "observed.idle":
        return this.#error ? [] : [this.#end()];
      case CLOSING:
        return this.#close(line);
      default:
        return line.part ? [...this.#requireObserver(line.part), ...this.#part(line.part)] : [];
    }
  }

  #start({ session, agent, commands }: any): AgentEvent[] {
    this.#root = session;
    const init: AgentEvent = { type: "init", session, skills: null, commands: commands ?? null, plugins: null };
    const wanted = this.#asked.agent;
    if (wanted === null || agent === wanted) return [init];
    return [{ type: "fault", cause: `OpenCode fell back to the agent "${agent}" in place of "${wanted}"` }, init];
  }

  #requireObserver(part: any): AgentEvent[] {
    if (this.#root !== undefined) return [];
    this.#root = part.sessionID;
    return [{ type: "fault", cause: "OpenCode did not load flowbench's plugin, so subagents would go unbilled" }];
  }

  #part(part: any): AgentEvent[] {
    const key = `${part.id} ${part.state?.status}`;
    if (this.#seen.has(key)) return [];
    this.#seen.add(key);
    const { sessionID: session, messageID: message } = part;
    const thread: Thread = session === this.#root ? null : this.#threads.get(session) ?? session;
    if (part.type === "step-start") this.#steps.set(message, (this.#steps.get(message) ?? -1) + 1);
    const step = this.#steps.get(message) ?? 0;
    const call = openCall(`${message}:${step}`, { thread, model: this.#models.get(message) ?? this.#asked.model });
    switch (part.type) {
      case "step-start":
        return [call];
      case "step-finish":
        this.#hasFinishedStep = true;
        // It got over the error, as it does by compacting a context that overflowed.
        if (thread === null && part.reason !== "error") this.#error = undefined;
        return [{ ...finishedCall(call, part), ...this.#compacting.delete(session) && { compacts: true } }];
      case "text":
        if (thread === null) this.#hear(part);
        return [{ type: "text", thread, text: part.text }];
      case "tool":
        return this.#tool(part, { call: call.id, thread });
      case "compaction":
        this.#compacting.add(session);
        return [{ type: "compaction" }];
      default:
        return [];
    }
  }

  #hear({ messageID: message, text }: any): void {
    this.#answer = { message, text: message === this.#answer.message ? `${this.#answer.text}\n\n${text}` : text };
  }

  #tool(part: any, at: { call: string; thread: Thread }): AgentEvent[] {
    const { state } = part;
    const known = this.#tools.get(part.id);
    const tools = known ?? toolEvents(part, at);
    this.#tools.set(part.id, tools);
    const [{ id, name, kind, target }] = tools;
    if (kind === "subagent" && state.metadata?.sessionId) this.#threads.set(state.metadata.sessionId, id);
    if (wasDenied(state)) this.#denials.push({ id, tool: name, target });
    const result = { type: "tool_result" as const, ok: succeeded(state), text: String(state.output ?? state.error) };
    return [...known ? [] : tools, ...state.status === "running" ? [] : tools.map(({ id }) => ({ ...result, id }))];
  }

  #end(): EndEvent {
    const failure = this.#error && endForError(this.#error);
    const end = this.#outOfSteps ? endEvent("max_steps", "") : failure ?? endEvent("done", this.#answer.text);
    return { ...this.#outage ?? end, denials: [...this.#denials] };
  }

  #close({ code, stopped }: Closing): AgentEvent[] {
    if (this.#outage) return [this.#end()];
    if (this.#error?.name === "MessageAbortedError") return [];
    const answered = code === 0 && !stopped && this.#hasFinishedStep;
    return answered || this.#error || this.#outOfSteps ? [this.#end()] : [];
  }
}

export function createParser(): (line: string) => AgentEvent[] {
  const turn = new Turn();
  return (line) => turn.read(JSON.parse(line));
}
