// No agent says which of its calls are a subagent's. A conversation keeps its system prompt and its
// first message, though compaction changes the second, and a new mode may change the first.

import type { CallRequest } from "../../sandbox/proxy/call_part.ts";
import type { Thread } from "../../store/agent_event.ts";

/** A call that is no part of the work, such as for a title or a summary. */
export const ASIDE = Symbol("aside");

/** Sorts one turn's calls by the conversation that they belong to. */
export class Threads {
  #main: CallRequest | undefined;
  #subagents = new Map<string, string>();
  /** The tool calls that ask for a subagent which has not yet shown. */
  readonly due: string[] = [];
  /** The main conversation's last reply asked for no tool. */
  isAnswered = false;

  /** The PO has no tools, so for it their absence means nothing. */
  constructor(private isPo: boolean) {}

  of(request: CallRequest): Thread | typeof ASIDE {
    const { id, system, opening, offered } = request;
    if (offered.length === 0 && !this.isPo) return ASIDE;
    this.#main ??= request;
    const key = `${system} ${opening}`;
    const [sameSystem, sameOpening] = [
      system === this.#main.system,
      opening === this.#main.opening,
    ];
    if (this.#subagents.has(key)) return this.#subagents.get(key)!;
    if (sameOpening && !sameSystem && this.isAnswered) return ASIDE;
    if (sameOpening || (sameSystem && this.due.length === 0)) {
      this.#main = request;
      return null;
    }
    this.#subagents.set(key, this.due.shift() ?? `subagent-${id}`);
    return this.#subagents.get(key)!;
  }
}
