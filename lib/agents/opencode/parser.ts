// deno-lint-ignore-file no-explicit-any
import { billingName } from "../../bench/prices.ts";
import type {
  AgentEvent,
  CallEvent,
  EndEvent,
  Thread,
  ToolEvent,
} from "../../store/agent_event.ts";
import { countOf, tokens } from "../../system/tokens.ts";
import { patchedPaths } from "../dialect.ts";
import {
  type Failure,
  isOutage,
  LONGEST_RETRY_SECONDS,
  type Meaning,
  readErrorResponse,
  sortFailure,
} from "../failure.ts";
import {
  classifyTool,
  CLOSING,
  type Closing,
  endEvent,
  failedEnd,
  initEvent,
  openCall,
  OPENING,
  type ToolKinds,
} from "../framing.ts";
import { ledgerName } from "./mcp.ts";

/** The names of the errors that OpenCode gives a message. */
const NAMES: Record<string, Meaning> = {
  ContextOverflowError: "context_full",
  ContentFilterError: "refusal",
  MessageOutputLengthError: "reply_too_long",
  ProviderAuthError: "login",
};

/** The end of a usage limit, if a retry waits for one. */
function resetOfRetry({ next, now }: any): number | undefined {
  return next - now > LONGEST_RETRY_SECONDS * 1000 ? next / 1000 : undefined;
}

function readFailure({ name, data }: any): Failure {
  const text = String(data?.message ?? name);
  // These two come as an `UnknownError`.
  if (/api key is missing/i.test(text)) return { ending: "provider_error", text, status: 401 };
  if (/model not found/i.test(text)) return { ending: "provider_error", text, status: 404 };
  if (name !== "APIError" && !Object.hasOwn(NAMES, name)) return { ending: "error", text };
  const response = readErrorResponse(data?.responseHeaders ?? {}, data?.responseBody ?? "");
  const codes = [name, ...response.codes];
  return sortFailure({ ...response, text, status: data?.statusCode, codes }, NAMES);
}

interface ToolPart {
  tool: string;
  callID: string;
  state: {
    status: string;
    input?: Record<string, unknown>;
    error?: string;
    metadata?: { sessionId?: string; exit?: number };
  };
}

const TOOL_KINDS: ToolKinds = {
  skill: ["skill", "name"],
  task: ["subagent", "subagent_type"],
  edit: ["edit", "filePath"],
  multiedit: ["edit", "filePath"],
  write: ["edit", "filePath"],
  read: ["read", "filePath"],
  grep: ["read", ""],
  glob: ["read", ""],
  list: ["read", ""],
  bash: ["shell", "command"],
};

/** A tool part as events: one, or one for each file of a patch. */
function toolEvents(
  part: ToolPart,
  at: { call: string; thread: Thread },
  servers: readonly string[],
): ToolEvent[] {
  const { tool: name, callID: id, state: { input, metadata } } = part;
  const event = { type: "tool" as const, id, ...at, name, input };
  const paths = name === "apply_patch" ? patchedPaths(String(input?.patchText)) : [];
  if (paths.length > 0) {
    return paths.map((target, index) => ({ ...event, id: `${id}:${index}`, kind: "edit", target }));
  }
  const { kind, target } = classifyTool(TOOL_KINDS, event);
  // Asked for a task that it does not know, OpenCode starts a fresh one.
  const resumed = kind === "subagent"
    ? { resumed: !!input?.task_id && input.task_id === metadata?.sessionId }
    : {};
  if (kind === "other") event.name = ledgerName(name, servers);
  return [{ ...event, kind, target, ...resumed }];
}

function succeeded({ status, metadata }: ToolPart["state"]): boolean {
  return status === "completed" && !metadata?.exit;
}

function wasDenied({ error }: ToolPart["state"]): boolean {
  return /^The user (has specified a rule|rejected permission)/.test(error ?? "");
}

/** What a turn was asked to be. */
export type Asked = { model: string; agent: string | null };

function finishedCall(open: CallEvent, { tokens: counts, cost }: any): CallEvent {
  const used = tokens({
    input: countOf(counts.input),
    output: countOf(counts.output) + countOf(counts.reasoning),
    cache_read: countOf(counts.cache?.read),
    cache_write: countOf(counts.cache?.write),
  });
  // OpenCode gives 0 for a model that it has no price for.
  // That call is priced from our table, or not at all.
  return {
    ...open,
    model: billingName(open.model, used),
    tokens: used,
    final: true,
    ...cost > 0 && { usd: cost },
  };
}

/**
 * Reads the observer's lines.
 * What OpenCode prints repeats some of them, and stands in for any that were lost.
 */
class Turn {
  #asked: Asked = { model: "", agent: null };
  #root: string | undefined;
  #servers: string[] = [];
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
  #outage: Failure | undefined;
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
        return [this.#retry(line)];
      case "observed.step_limit":
        this.#outOfSteps = true;
        return [];
      case "observed.error":
      case "error":
        // OpenCode answers an overflow by compacting, so an error after that one is what ended the
        // turn.
        if (!this.#error || this.#error.name === "ContextOverflowError") this.#error = line.error;
        return [];
      case "observed.subagent_error":
        this.#outage ??= [readFailure(line.error)].find(isOutage);
        return [];
      case "observed.idle":
        return this.#error ? [] : [this.#end()];
      case CLOSING:
        return this.#close(line);
      default:
        return line.part ? [...this.#requireObserver(line.part), ...this.#part(line.part)] : [];
    }
  }

  #retry(line: any): AgentEvent {
    const resetsAt = resetOfRetry(line);
    if (resetsAt) this.#outage = { ending: "provider_error", text: String(line.message), resetsAt };
    return { type: "retry", status: null, resetsAt };
  }

  #start({ session, agent, commands, servers }: any): AgentEvent[] {
    this.#servers = Object.keys(servers ?? {});
    this.#root = session;
    const init = initEvent(session, { commands: commands ?? null, servers });
    const wanted = this.#asked.agent;
    if (wanted === null || agent === wanted) return [init];
    return [{
      type: "fault",
      cause: `OpenCode fell back to the agent "${agent}" in place of "${wanted}"`,
    }, init];
  }

  #requireObserver(part: any): AgentEvent[] {
    if (this.#root !== undefined) return [];
    this.#root = part.sessionID;
    return [{
      type: "fault",
      cause: "OpenCode did not load flowbench's plugin, so subagents would go unbilled",
    }];
  }

  #part(part: any): AgentEvent[] {
    const key = `${part.id} ${part.state?.status}`;
    if (this.#seen.has(key)) return [];
    this.#seen.add(key);
    const { sessionID: session, messageID: message } = part;
    const thread: Thread = session === this.#root ? null : this.#threads.get(session) ?? session;
    if (part.type === "step-start") this.#steps.set(message, (this.#steps.get(message) ?? -1) + 1);
    const step = this.#steps.get(message) ?? 0;
    const call = openCall(`${message}:${step}`, {
      thread,
      model: this.#models.get(message) ?? this.#asked.model,
    });
    switch (part.type) {
      case "step-start":
        return [call];
      case "step-finish":
        this.#hasFinishedStep = true;
        // It got over the error, as it does by compacting a context that overflowed.
        if (thread === null && part.reason !== "error") this.#error = undefined;
        return [{
          ...finishedCall(call, part),
          ...this.#compacting.delete(session) && { compacts: true },
        }];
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
    this.#answer = {
      message,
      text: message === this.#answer.message ? `${this.#answer.text}\n\n${text}` : text,
    };
  }

  #tool(part: any, at: { call: string; thread: Thread }): AgentEvent[] {
    const { state } = part;
    const known = this.#tools.get(part.id);
    const tools = known ?? toolEvents(part, at, this.#servers);
    this.#tools.set(part.id, tools);
    const [{ id, name, kind, target }] = tools;
    if (kind === "subagent" && state.metadata?.sessionId) {
      this.#threads.set(state.metadata.sessionId, id);
    }
    if (wasDenied(state)) this.#denials.push({ id, tool: name, target });
    const result = {
      type: "tool_result" as const,
      ok: succeeded(state),
      text: String(state.output ?? state.error),
    };
    return [
      ...known ? [] : tools,
      ...state.status === "running" ? [] : tools.map(({ id }) => ({ ...result, id })),
    ];
  }

  #end(): EndEvent {
    if (this.#outage) return failedEnd(this.#outage, this.#denials);
    if (this.#error && !this.#outOfSteps) return failedEnd(readFailure(this.#error), this.#denials);
    const denials = [...this.#denials];
    return this.#outOfSteps
      ? endEvent("max_steps", "", { denials })
      : endEvent("done", this.#answer.text, { denials });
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
