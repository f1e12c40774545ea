// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import { billingName } from "../../bench/prices.ts";
import type {
  AgentEvent,
  CallEvent,
  EndEvent,
  Thread,
  ToolEvent,
} from "../../store/agent_event.ts";
import { parseLine } from "../../system/lines.ts";
import { simpleCommands } from "../../system/shell_syntax.ts";
import { countOf, tokens } from "../../system/tokens.ts";
import { openCall } from "../framing.ts";
import type { RolloutLine } from "./rollouts.ts";

/** `ok` is given where it may differ from that of the whole command. */
export type Use = Pick<ToolEvent, "name" | "kind" | "target" | "input"> & { ok?: boolean };

/** Codex has no skill tool: it uses a skill by reading its file. */
const SKILL_FILE = /(?:^|\/)skills\/(?:[^\s'"]*\/)?([^/\s'"*]+)\/SKILL\.md$/;

const PRINTERS = ["cat", "sed", "nl"];

/** Codex names the file that a command reads only if the command is a simple one. */
function skillsPrintedBy(script: string, output: string): Use[] {
  const printing = simpleCommands(script).filter(({ words }) => PRINTERS.includes(words[0]));
  return printing.flatMap(({ words }) => words).flatMap((path) => {
    const skill = SKILL_FILE.exec(path)?.[1];
    const ok = output !== "" && !output.includes(`${path}: No such file`);
    return skill ? [{ name: "skill", kind: "skill", target: skill, input: { script }, ok }] : [];
  });
}

function commandUses({ command, parsed_cmd: parts = [], aggregated_output: output }: any): Use[] {
  const script = [command].flat().at(-1);
  const reads = parts.filter((part: any) => part.type === "read").map(({ path }: any): Use => {
    const skill = SKILL_FILE.exec(path)?.[1];
    return {
      name: skill ? "skill" : "read",
      kind: skill ? "skill" : "read",
      target: skill ?? path,
      input: { script },
    };
  });
  const onlyReads = reads.length > 0 && reads.length === parts.length;
  const printed = skillsPrintedBy(script, output ?? "");
  const others = reads.filter(({ target }: Use) =>
    !printed.some((skill) => skill.target === target)
  );
  const shell: Use = { name: "exec_command", kind: "shell", target: script, input: { script } };
  return [...others, ...printed, ...onlyReads ? [] : [shell]];
}

/**
 * What a finished item did with the work copy.
 * Items are the same whether a tool was called directly or by a script.
 */
function usesOf(item: any): Use[] {
  switch (item.type) {
    case "CommandExecution":
      return commandUses(item);
    case "FileChange":
      return Object.entries<any>(item.changes ?? {}).map(([path, change]) => (
        { name: "apply_patch", kind: "edit", target: change.move_path ?? path, input: change }
      ));
    case "McpToolCall": {
      const name = `mcp__${item.server}__${item.tool}`;
      return [{ name, kind: "other", target: "", input: item.arguments ?? {} }];
    }
    case "CollabAgentToolCall":
      return [{ name: String(item.tool), kind: "other", target: "", input: item.arguments ?? {} }];
    default:
      return [];
  }
}

interface Dispatch {
  child: string;
  role: string | undefined;
  resumed: boolean;
}

/**
 * The subagent that an item starts or continues.
 * Older models get one set of tools for this, newer ones another.
 */
function dispatchOf(item: any): Dispatch | null {
  if (item.type === "SubAgentActivity" && ["started", "interacted"].includes(item.kind)) {
    return {
      child: item.agent_thread_id,
      role: item.agent_path?.split("/").at(-1),
      resumed: item.kind !== "started",
    };
  }
  const [child] = item.receiver_thread_ids ?? [];
  if (!child || !["spawn_agent", "send_input"].includes(item.tool)) return null;
  return {
    child,
    role: item.receiver_agents?.[0]?.agent_role,
    resumed: item.tool === "send_input",
  };
}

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
