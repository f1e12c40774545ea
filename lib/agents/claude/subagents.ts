// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import type { AgentEvent, Thread, ToolEvent } from "../../store/agent_event.ts";

/**
 * Follows subagents by their ids. `SendMessage` continues one, but its role shows only as it starts
 * again, and its lines go on naming the call that first started it.
 */
export class Subagents {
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
