import type { Extras, Tokens } from "../system/tokens.ts";

/** `null` for the main conversation. For a subagent, the id of the tool call that started it. */
export type Thread = string | null;

export interface InitEvent {
  type: "init";
  session: string;
  /** The model that the CLI asks for, if it says. The provider may answer under another name. */
  model?: string;
  /** What the CLI says it loaded; `null` where it does not say. */
  skills: string[] | null;
  commands: string[] | null;
  /** Plugins other than the CLI's own. */
  plugins: string[] | null;
  /** Why a plugin, or a part of one, did not load. */
  pluginErrors?: { plugin: string; message: string }[];
  /** The start hooks that go on in the background. */
  runningHooks?: number;
  /** Each MCP server's state, such as `connected`. Only from CLIs that say. */
  servers?: Record<string, string>;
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
  /** The CLI sends no updates for this call, so it may have finished without being `final`. */
  unstreamed?: boolean;
  extras?: Extras;
  /** Only from CLIs that price each call. */
  usd?: number;
  /** The call summarised the context. Only from CLIs that show such calls. */
  compacts?: boolean;
  /** The call is no part of the work, as for a title. Only from CLIs whose calls the meter reads. */
  aside?: boolean;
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

/** The CLI's own bill, subagents included. It may add up over a session. The last one counts. */
export interface TotalEvent {
  type: "total";
  session: string;
  /** The CLI is known to start again from zero at each resume. */
  restarts?: boolean;
  usd: number;
  models: Record<string, ModelTotal>;
}

/** The ways in which a worker ends its own session. Its work is scored as it stands. */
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
  /** A provider error that lasts until the user acts: a bad login, or a refusal such as a cap. */
  lasting?: "login" | "refused";
  /** A provider error that is a usage limit: when it ends, in Unix seconds. */
  resetsAt?: number;
  /** Every tool call that was denied in the turn so far. */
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

export type TimedEvent = AgentEvent & {
  /** When the event's line was received, in seconds since the turn began. */
  at: number;
  /** It comes from a file that the CLI keeps beside its stream, and has no time of its own. */
  side?: boolean;
};
