import type { AgentEvent, ToolEvent } from "../store/agent_event.ts";

/** Follows a turn until the model has chosen: it loads a skill, or starts to edit without one. */
export class SkillChoice {
  #asked: ToolEvent[] = [];
  #failed = new Set<string>();
  /** The model call that chose; null if it chose no skill. */
  #call: string | null | undefined;

  /** True once the choice is seen. */
  see(event: AgentEvent): boolean {
    if (event.type === "tool" && event.kind === "skill") this.#asked.push(event);
    if (this.#call !== undefined) return true;
    if (event.type === "tool_result") {
      if (event.ok) this.#call = this.#asked.find(({ id }) => id === event.id)?.call;
      else this.#failed.add(event.id);
    }
    if (event.type === "tool" && event.kind === "edit") {
      // An edit may come in the same call as a skill whose result is still due.
      this.#call = this.#asked.find(({ id }) => !this.#failed.has(id))?.call ?? null;
    }
    return this.#call !== undefined;
  }

  /** The skills that the choosing call loaded, as the model named them. */
  get skills(): string[] {
    const loaded = this.#asked.filter(({ id, call }) =>
      call === this.#call && !this.#failed.has(id)
    );
    return loaded.map(({ target }) => target);
  }
}
