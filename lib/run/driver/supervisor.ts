import type { AgentEvent } from "../../store/agent_event.ts";

/** Whoever started the run: a lone `run`, or a matrix with a budget. */
export interface Supervisor {
  signal: AbortSignal;
  /** `usd` is the worker's and the PO's spend so far. */
  report(progress: { stage: string; turn: number; usd: number }): void;
  /** Whether the campaign's budget is so far overrun that even a run at work must stop. */
  isOverBudget(): boolean;
  /** Resolves when the next turn may start. */
  ready(): Promise<void>;
  /** Tells the user of a usage limit that ends at this time, and resolves when it has. */
  pause(untilMs: number): Promise<void>;
  /** Is told that the provider has asked the CLI to slow down. */
  throttled?(): void;
  /** Makes the run a probe, which ends with its first turn, or as soon as this gives true. */
  probe?(event: AgentEvent): boolean;
}
