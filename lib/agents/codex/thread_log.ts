// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import { billingName } from "../../bench/prices.ts";
import type { AgentEvent, CallEvent, EndEvent, Thread } from "../../store/agent_event.ts";
import { countOf, tokens } from "../../system/tokens.ts";
import { parseLine } from "../../system/lines.ts";
import { openCall } from "../framing.ts";
import { type Dispatch, dispatchOf, type Use, usesOf } from "./items.ts";
import type { RolloutLine } from "./rollouts.ts";

/** Codex counts cached tokens inside the input, and reasoning inside the output. */
export function finishedCall(open: CallEvent, usage: any): CallEvent {
  const cache_read = countOf(usage.cached_input_tokens);
  const cache_write = countOf(usage.cache_write_input_tokens);
  const input = countOf(usage.input_tokens - cache_read - cache_write);
  const used = tokens({ input, output: countOf(usage.output_tokens), cache_read, cache_write });
  return { ...open, model: billingName(open.model, used), tokens: used, final: true };
}

export interface TurnContext {
  model: string;
  denials: EndEvent["denials"];
  /** False if `child` is no subagent: one can write to the main thread too. */
  onDispatch(child: string, toolId: string): boolean;
}

/**
 * One thread's lines within one turn.
 * A call's tokens come after its output, and its tools' items after that.
 */
export class ThreadLog {
  finishedCalls = 0;
  /** It has started a task and not completed it. */
  busy = false;
  #calls = 0;
  #isOpen = false;
  #last: CallEvent | undefined;
  #askedForTools = false;
  #awaited = new Map<string, any>();
  #responses = new Set<string>();

  constructor(private id: string, public thread: Thread, private turn: TurnContext) {}

  /** Its tools have all answered, so the next thing that it does is another call. */
  get isBetweenSteps(): boolean {
    return !this.#isOpen && this.#askedForTools && this.#awaited.size === 0;
  }

  read({ kind, payload }: RolloutLine): AgentEvent[] {
    if (kind === "token_usage_record") return this.#finish(payload);
    if (kind === "compacted") return this.#compaction();
    if (kind === "refusal") return this.#refusal(payload);
    if (kind === "response_item") return this.#modelItem(payload);
    if (/^(task_started|task_complete|turn_aborted)$/.test(payload.type)) {
      this.busy = payload.type !== "task_complete";
    }
    return payload.type === "item_completed" ? this.#item(payload.item) : [];
  }

  /** The call that is under way, or the next one. */
  begin(): CallEvent {
    if (!this.#isOpen) {
      this.#calls++;
      this.#isOpen = true;
      this.#askedForTools = false;
    }
    return openCall(this.#callId, { thread: this.thread, model: this.turn.model });
  }

  get #callId(): string {
    return `${this.id}:${this.#calls}`;
  }

  #finish({ response_id: response, model, usage }: any): AgentEvent[] {
    if (response && this.#responses.has(response)) return [];
    this.#responses.add(response);
    const call = this.begin();
    this.#isOpen = false;
    this.finishedCalls++;
    this.#last = finishedCall({ ...call, model: model ?? call.model }, usage);
    return [this.#last];
  }

  /** It is logged after the call that wrote the summary, which asked for no tool. */
  #compaction(): AgentEvent[] {
    if (!this.#last || this.#askedForTools) return [{ type: "compaction" }];
    return [{ ...this.#last, compacts: true }, { type: "compaction" }];
  }

  #modelItem(item: any): AgentEvent[] {
    if (item.type.endsWith("_output")) this.#awaited.delete(item.call_id);
    const callsTool = item.type.endsWith("_call") && item.call_id;
    if (!callsTool && item.type !== "reasoning" && item.role !== "assistant") return [];
    const call = this.begin();
    if (callsTool) this.#awaited.set(item.call_id, parseLine(item.arguments ?? ""));
    this.#askedForTools ||= Boolean(callsTool);
    const text = item.role === "assistant"
      ? item.content.map((part: any) => part.text ?? "").join("")
      : "";
    return text ? [call, { type: "text", thread: this.thread, text }] : [call];
  }

  #item(item: any): AgentEvent[] {
    const dispatch = dispatchOf(item);
    if (dispatch) return this.#dispatch(item, dispatch);
    const result = {
      ok: item.status === "completed",
      text: String(item.aggregated_output ?? item.stdout ?? ""),
    };
    return usesOf(item).flatMap(({ ok = result.ok, ...use }, index) =>
      this.#used(`${item.id}:${index}`, use, { ...result, ok })
    );
  }

  #dispatch(item: any, { child, role, resumed }: Dispatch): AgentEvent[] {
    const input = this.#awaited.get(item.id) ?? { prompt: item.prompt };
    // A fresh subagent's thread has its own id, so its calls find their stage even if they are
    // logged first.
    const id = resumed ? item.id : child;
    if (!this.turn.onDispatch(child, id)) return [];
    const use = {
      name: resumed ? "send_input" : "spawn_agent",
      target: input.agent_type ?? role ?? "default",
      input,
    };
    return [{
      type: "tool",
      id,
      call: this.#callId,
      thread: this.thread,
      kind: "subagent",
      ...use,
      resumed,
    }];
  }

  #refusal({ id, tool, target }: any): AgentEvent[] {
    const [name, kind] = tool === "Bash"
      ? ["exec_command", "shell" as const]
      : ["apply_patch", "edit" as const];
    this.turn.denials.push({ id, tool: name, target });
    return this.#used(id, { name, kind, target, input: {} }, { ok: false, text: "refused" });
  }

  #used(id: string, use: Use, result: { ok: boolean; text: string }): AgentEvent[] {
    return [
      { type: "tool", id, call: this.#callId, thread: this.thread, ...use },
      { type: "tool_result", id, ...result },
    ];
  }
}
