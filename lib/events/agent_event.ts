import type { Extras, Tokens } from "./tokens.ts";

/** `null` is the main conversation; a subagent's thread is the id of the tool call that started it. */
export type Thread = string | null;

export interface InitEvent {
  type: "init";
  session: string;
  /** The name that the CLI asks the provider for, where it says. The provider may answer under another. */
  model?: string;
  /** What the CLI says it loaded; `null` where it does not say. */
  skills: string[] | null;
  commands: string[] | null;
  /** Plugins other than the CLI's own. */
  plugins: string[] | null;
}

export interface HookEvent {
  type: "hook";
  /** Such as `SessionStart`. */
  event: string;
  ok: boolean;
  output: string;
}

/** One model call. A later event with the same id refines an earlier one. */
export interface CallEvent {
  type: "call";
  id: string;
  thread: Thread;
  model: string;
  tokens: Tokens;
  /** False while `tokens` is only a snapshot from the start of the call. */
  final: boolean;
  /** The CLI does not show how it goes on, so one that is not final may still have finished. */
  unstreamed?: boolean;
  extras?: Extras;
  /** Only from CLIs that price each call. */
  usd?: number;
  /** It summed the context up. Only from CLIs that show such a call. */
  compacts?: boolean;
}

export interface TextEvent {
  type: "text";
  thread: Thread;
  text: string;
}

export interface ToolEvent {
  type: "tool";
  id: string;
  /** The model call that asked for it. */
  call: string;
  thread: Thread;
  /** The CLI's own name for the tool. */
  name: string;
  kind: "skill" | "subagent" | "edit" | "read" | "shell" | "other";
  /** By kind: the skill's name, the subagent's role, the file's path or the command line. */
  target: string;
  input: unknown;
  /** Subagents only: it continues an earlier one. */
  resumed?: boolean;
}

export interface ToolResultEvent {
  type: "tool_result";
  id: string;
  ok: boolean;
  text: string;
}

/** The CLI is about to repeat a failed model call. */
export interface RetryEvent {
  type: "retry";
  status: number | null;
  /** Set if the CLI means to sit out a usage limit: when that ends, in Unix seconds. */
  resetsAt?: number;
}

/** The CLI or the provider gave a call to another model than the one that was asked. */
export interface ModelSwitchEvent {
  type: "model_switch";
  from: string;
  to: string;
}

/** Work that goes on beside the main conversation, and may outlast its answer. */
export interface BackgroundEvent {
  type: "background";
  id: string;
  kind: "subagent" | "shell";
  running: boolean;
}

export interface CompactionEvent {
  type: "compaction";
}

export interface ModelTotal {
  tokens: Tokens;
  searches?: number;
  usd: number;
  /** The CLI does not know this model's price, so `usd` means nothing. */
  guessed?: boolean;
}

/** The CLI's own bill, subagents included. It may be cumulative over a session. The last one counts. */
export interface TotalEvent {
  type: "total";
  session: string;
  /** The CLI is known to start again from zero at each resume. */
  restarts?: boolean;
  usd: number;
  models: Record<string, ModelTotal>;
}

/** The ways in which a worker brings its session to an end itself. Its work is scored as it stands. */
export const OWN_ENDINGS = ["context_full", "refusal", "reply_too_long", "bad_tool_calls"] as const;

export type OwnEnding = typeof OWN_ENDINGS[number];

export type Ending =
  | "done"
  | "max_steps"
  | "budget"
  | "provider_error"
  | "interrupted"
  | "error"
  | OwnEnding;

/** The last one of a turn counts. */
export interface EndEvent {
  type: "end";
  ending: Ending;
  /** The answer, or the error. */
  text: string;
  /** The HTTP status of a provider error; 401 also stands for a missing login. */
  status?: number | null;
  /** A provider error that lasts until the user acts, whatever its status: a bad login, or such as a spend cap. */
  lasting?: "login" | "refused";
  /** A provider error that is a usage limit: when it ends, in Unix seconds. */
  resetsAt?: number;
  /** All of the turn so far; `id` is the tool call's. */
  denials: { id: string; tool: string; target: string }[];
  /** The answer to a request for JSON. */
  structured?: unknown;
}

/** The CLI did not do as it was set up to, such as falling back to its default agent. */
export interface FaultEvent {
  type: "fault";
  cause: string;
}

/** A CLI with no step cap of its own has used up the turn's steps, and must be stopped. */
export interface StepLimitEvent {
  type: "step_limit";
}

/** What every agent's stream becomes. */
export type AgentEvent =
  | InitEvent
  | HookEvent
  | CallEvent
  | TextEvent
  | ToolEvent
  | ToolResultEvent
  | RetryEvent
  | ModelSwitchEvent
  | BackgroundEvent
  | CompactionEvent
  | TotalEvent
  | EndEvent
  | FaultEvent
  | StepLimitEvent;

/** `at` is the receive time of the event's line, in seconds since the turn began. Side evidence has no time of its own. */
export type TimedEvent = AgentEvent & { at: number; side?: boolean };
