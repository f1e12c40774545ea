import type { Wired } from "../../agents/agent.ts";
import { loginRefused } from "../../agents/cli.ts";
import type { AgentEvent } from "../../store/agent_event.ts";
import { followCrowding } from "../../system/clock.ts";
import { lastLines } from "../../system/shell.ts";
import { capped, invalid, PROBED, type RunEnding, stalled } from "./endings.ts";

/** Why we end a CLI. With no `ending`, the run goes on. */
export interface Stop {
  reason: string;
  ending?: RunEnding;
  /** SIGKILL at once, in place of SIGINT. */
  hard?: boolean;
}

export function stopFor(ending: RunEnding): Stop {
  return { reason: ending.end_reason, ending };
}

export interface WatchRules {
  wired: Wired;
  resumed: boolean;
  /** The slash commands that the flow is going to type. */
  commands: readonly string[];
  canaries: readonly string[];
  secondsLeft: number;
  stallSeconds: number;
  lingerSeconds: number;
  /** Counts a finished edit, and says whether it is the one to kill the agent after. */
  killAfter(path: string): boolean;
  probe?(event: AgentEvent): boolean;
  throttled?(): void;
}

/** Too many requests, and overloaded. */
const THROTTLING = [429, 529];

/** Follows one turn, and says when it must be stopped. Times are seconds since the turn began. */
export class TurnWatch {
  #events: AgentEvent[] = [];
  #edits = new Map<string, string>();
  #subagents = new Set<string>();
  #answered = false;
  #heardAt = 0;
  #throttledAt: number | null = null;
  #throttledSeconds = 0;
  #crowdedSeconds = followCrowding();

  constructor(private rules: WatchRules) {}

  /** The time that throttling and our other lanes took from the turn. No limit counts it. */
  get excusedSeconds(): number {
    return this.#throttledSeconds + this.#crowdedSeconds();
  }

  onLine(line: string, at: number): Stop | null {
    this.#heardAt = at;
    if (!this.rules.canaries.some((canary) => line.includes(canary))) return null;
    return stopFor(
      invalid("leak", "a canary from the oracle or the brief is in the worker's stream"),
    );
  }

  onEvent(event: AgentEvent): Stop | null {
    const fault = this.#setupFault(event);
    if (["init", "hook", "retry", "call"].includes(event.type)) this.#events.push(event);
    if (fault) return stopFor(invalid("setup", fault));
    this.#followThrottling(event);
    if (this.rules.probe?.(event)) return stopFor(PROBED);
    if (event.type === "step_limit") return { reason: "max_steps" };
    if (event.type === "end") this.#answered = true;
    if (event.type === "call" && event.thread === null && !event.aside) this.#answered = false;
    if (event.type === "background" && !event.running) this.#subagents.delete(event.id);
    if (event.type === "background" && event.running && event.kind === "subagent") {
      this.#subagents.add(event.id);
    }
    if (event.type === "tool" && event.kind === "edit") this.#edits.set(event.id, event.target);
    if (event.type === "retry" && loginRefused(this.#events)) return { reason: "login" };
    // Left to itself, the CLI would wait on the run's clock.
    if (event.type === "retry" && event.resetsAt) return { reason: "usage_limit" };
    const edited = event.type === "tool_result" && event.ok && this.#edits.get(event.id);
    return edited && this.rules.killAfter(edited) ? { reason: "killed", hard: true } : null;
  }

  onTick(at: number): Stop | null {
    const { lingerSeconds, stallSeconds } = this.rules;
    const secondsLeft = this.rules.secondsLeft + this.excusedSeconds;
    const silence = at - this.#heardAt;
    const idle = this.#answered && this.#subagents.size === 0;
    if (idle && (silence > lingerSeconds || at > secondsLeft)) return { reason: "lingering" };
    if (at > secondsLeft) return stopFor(capped("timeout"));
    return silence > stallSeconds ? stopFor(stalled(stallSeconds)) : null;
  }

  /** Throttling is excused once it has ended. If it never does, the run is blocked. */
  #followThrottling(event: AgentEvent): void {
    if (event.type === "retry" && THROTTLING.includes(event.status ?? 0) && !event.resetsAt) {
      this.#throttledAt ??= this.#heardAt;
      this.rules.throttled?.();
    } else if (event.type === "call" && this.#throttledAt !== null) {
      this.#throttledSeconds += this.#heardAt - this.#throttledAt;
      this.#throttledAt = null;
    }
  }

  #setupFault(event: AgentEvent): string | null {
    if (event.type === "fault") return event.cause;
    if (event.type === "hook" && !event.ok && this.rules.wired.isPackHook?.(event)) {
      return `the ${event.event} hook failed: ${lastLines(event.output, 3)}`;
    }
    if (event.type !== "init" || this.#events.some(({ type }) => type === "init")) return null;
    const { wired, commands, resumed } = this.rules;
    // An unknown slash command would go to the model as plain text.
    const loaded = wired.knowsNoOthers ? Object.values(wired.commands) : event.commands;
    const missing = commands.find((name) =>
      loaded?.includes(wired.commands[name] ?? name) === false
    );
    return wired.check?.(event, this.#events, { resumed }) ??
      (missing ? `the flow's command /${missing} did not load` : null);
  }
}
