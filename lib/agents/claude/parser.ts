// deno-lint-ignore-file no-explicit-any
import type { AgentEvent, EndEvent, Thread, ToolEvent } from "../../store/agent_event.ts";
import { classifyTool, type ToolKinds } from "../framing.ts";
import { withPlainAt } from "./command_line.ts";
import { EndingReader } from "./ending.ts";
import { callEvent, shownCall, totalEvent } from "./usage.ts";

/**
 * Follows subagents by their ids. `SendMessage` continues one, but its role shows only as it starts
 * again, and its lines go on naming the call that first started it.
 */
class Subagents {
  #sent = new Map<string, ToolEvent>();
  #started = new Map<string, { tool: string; resumed: boolean }>();

  /** Keeps a `SendMessage` back until it is known what it did. */
  hold(events: AgentEvent[]): AgentEvent[] {
    const passed = [];
    for (const event of events) {
      if (event.type === "tool" && event.name === "SendMessage") this.#sent.set(event.id, event);
      else passed.push(event);
    }
    return passed;
  }

  onStart(
    { task_id: agent, tool_use_id: tool, subagent_type: role = "general-purpose" }: any,
  ): AgentEvent[] {
    if (tool) this.#started.set(agent, { tool, resumed: this.#sent.has(tool) });
    return this.release(tool, role);
  }

  /**
   * The call that was kept back, if this is one.
   * A message to a subagent that is still at work starts nothing.
   */
  release(tool: string, role?: string): AgentEvent[] {
    const sent = this.#sent.get(tool);
    this.#sent.delete(tool);
    if (!sent) return [];
    return [role ? { ...sent, kind: "subagent", target: role, resumed: true } : sent];
  }

  threadOf({ agent_id: agent, parent_tool_use_id: first = null }: any): Thread {
    const started = this.#started.get(agent);
    return first !== null && started?.resumed ? started.tool : first;
  }

  /** A forked skill's transcript does not name the call that started it. */
  starterOf(agent: string): string | undefined {
    return this.#started.get(agent)?.tool;
  }
}

/** Most lines of a stream are fragments of text that a later line repeats whole. */
export const FRAGMENT = '{"type":"stream_event","event":{"type":"content_block_';

const TOOL_KINDS: ToolKinds = {
  Skill: ["skill", "skill"],
  Agent: ["subagent", "subagent_type"],
  Task: ["subagent", "subagent_type"],
  Edit: ["edit", "file_path"],
  MultiEdit: ["edit", "file_path"],
  Write: ["edit", "file_path"],
  NotebookEdit: ["edit", "notebook_path"],
  Read: ["read", "file_path"],
  Grep: ["read", ""],
  Glob: ["read", ""],
  Bash: ["shell", "command"],
};

function classify(name: string, input: any): Pick<ToolEvent, "kind" | "target"> {
  const { kind, target } = classifyTool(TOOL_KINDS, { name, input });
  return { kind, target: target || (kind === "subagent" ? "general-purpose" : "") };
}

function textOf(content: any): string {
  return typeof content === "string"
    ? content
    : (content ?? []).map((block: any) => block.text ?? "").join("\n");
}

function assistantEvents(message: any, thread: Thread, streaming?: string): AgentEvent[] {
  const blocks = message.content.flatMap((block: any): AgentEvent[] => {
    if (block.type === "text") return [{ type: "text", thread, text: block.text }];
    if (block.type !== "tool_use") return [];
    const { id, name, input } = block;
    const resumed = input?.resume ? { resumed: true } : {};
    return [{
      type: "tool",
      id,
      call: message.id,
      thread,
      name,
      ...classify(name, input),
      input,
      ...resumed,
    }];
  });
  return [...shownCall(message, thread, streaming), ...blocks];
}

/** A start hook that is still running when the session starts has gone to the background. */
interface StartHooks {
  running: Set<string>;
  sessionStarted: boolean;
}

function systemEvents(line: any, hooks: StartHooks): AgentEvent[] {
  switch (line.subtype) {
    case "init": {
      const plugins = line.plugins?.filter((plugin: any) => plugin.path !== "builtin");
      const errors: any[] = line.plugin_errors ?? [];
      hooks.sessionStarted = true;
      const servers: any[] = line.mcp_servers ?? [];
      return [{
        type: "init",
        session: line.session_id,
        model: line.model,
        skills: line.skills ?? null,
        commands: line.slash_commands ?? null,
        plugins: plugins?.map((plugin: any) => plugin.name) ?? null,
        ...errors.length > 0 && {
          pluginErrors: errors.map(({ plugin, message }) => ({
            plugin: String(plugin).split("@")[0],
            message,
          })),
        },
        ...hooks.running.size > 0 && { runningHooks: hooks.running.size },
        servers: Object.fromEntries(servers.map(({ name, status }) => [name, status])),
      }];
    }
    case "hook_started":
      if (line.hook_event === "SessionStart") hooks.running.add(line.hook_id);
      return [];
    case "hook_response": {
      hooks.running.delete(line.hook_id);
      // Exit 2 is how a hook blocks an action on purpose, and our own interrupt cancels hooks.
      const deliberate = (line.exit_code === 2 || line.outcome === "cancelled") &&
        (line.hook_event !== "SessionStart" || hooks.sessionStarted);
      const output = String(line.output || line.stderr || "");
      return [{
        type: "hook",
        event: line.hook_event,
        ok: line.outcome === "success" || deliberate,
        output,
      }];
    }
    case "compact_boundary":
      return [{ type: "compaction" }];
    case "task_started":
    case "task_notification": {
      const kind = line.task_type === "local_bash" ? "shell" : "subagent";
      return [{
        type: "background",
        id: line.task_id,
        kind,
        running: line.subtype === "task_started",
      }];
    }
    default:
      return [];
  }
}

export function createParser(): (line: string) => AgentEvent[] {
  const denials = new Map<string, EndEvent["denials"][number]>();
  const subagents = new Subagents();
  const endings = new EndingReader();
  const startHooks = { running: new Set<string>(), sessionStarted: false };
  let version = "";
  let streaming: any;

  const resultEvents = (line: any): AgentEvent[] => {
    for (const denial of line.permission_denials ?? []) {
      const { tool_use_id: id, tool_name: tool, tool_input: input } = denial;
      denials.set(id, { id, tool, target: classify(tool, input).target });
    }
    const end: EndEvent = {
      type: "end",
      ...endings.endingOf(line),
      denials: [...denials.values()],
      structured: withPlainAt(line.structured_output),
    };
    return typeof line.total_cost_usd === "number" ? [totalEvent(line, version), end] : [end];
  };

  const streamEvents = ({ event, parent_tool_use_id: thread = null }: any): AgentEvent[] => {
    if (thread !== null) return [];
    if (event.type === "message_start") {
      streaming = event.message;
      return callEvent(streaming, null, false);
    }
    if (event.type !== "message_delta" || !streaming) return [];
    const counted = Object.entries(event.usage ?? {}).filter(([, value]) => value);
    const usage = { ...streaming.usage, ...Object.fromEntries(counted) };
    return callEvent({ ...streaming, usage }, null, true);
  };

  return (text) => {
    // Not `startsWith`, which is several times slower for so long a prefix.
    if (text.slice(0, FRAGMENT.length) === FRAGMENT && text.endsWith("}")) return [];
    const line = JSON.parse(text);
    const noticed = endings.read(line);
    if (noticed.length > 0) return noticed;
    switch (line.type) {
      case "system":
        version = line.claude_code_version ?? version;
        return [
          ...line.subtype === "task_started" ? subagents.onStart(line) : [],
          ...systemEvents(line, startHooks),
        ];
      case "stream_event":
        return streamEvents(line);
      case "assistant":
        return subagents.hold(
          assistantEvents(line.message, subagents.threadOf(line), streaming?.id),
        );
      case "user":
        return [line.message.content].flat().filter((block) => block.type === "tool_result")
          .flatMap((block) => [
            ...subagents.release(block.tool_use_id),
            {
              type: "tool_result",
              id: block.tool_use_id,
              ok: !block.is_error,
              text: textOf(block.content),
            },
          ]);
      case "result":
        return resultEvents(line);
      case "subagent_usage":
        return callEvent(
          line.message,
          line.thread ?? subagents.starterOf(line.agent) ?? "unknown",
          Boolean(line.message.stop_reason),
        );
      default:
        return [];
    }
  };
}
