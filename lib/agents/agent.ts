import type { Config } from "../bench/config.ts";
import type { McpServers } from "../bench/mcp_schema.ts";
import type { CallPart } from "../sandbox/proxy/call_part.ts";
import type { MeteredCall } from "../sandbox/proxy/metered_call.ts";
import type { AgentEvent, HookEvent, InitEvent, ToolEvent } from "../store/agent_event.ts";
import type { Pack } from "../packs/pack.ts";
import type { Environment } from "../system/environment.ts";
import type { Redactor } from "../system/secrets.ts";
import type { Dialect } from "./dialect.ts";
import type { RepoSettingsFile, SettingsObject } from "./settings_file.ts";
import type { Vault } from "./vault.ts";

export interface Distribution {
  /** Its name on PATH. */
  program: string;
  /** The pinned npm package, as name to version. */
  npm: Record<string, string>;
  /** Where the executable may be, below that install's node_modules. */
  binaries: string[];
  /** A quicker way to ask for its version than a plain `--version`. */
  versionCall?: { flag?: string; env?: Environment };
  /** Adds what the executable needs besides itself. */
  complete?(install: Install): Install | Promise<Install>;
}

export interface Install {
  executable: string;
  version: string;
  /** What the sandbox must show for it to run. */
  paths: string[];
  /** The Node.js that runs it, if it is a script. */
  runtime?: string;
  /** Arguments that come before all others. */
  args?: string[];
  /** The files that `version` is a hash of, for an executable that has no version to ask for. */
  hashed?: string[];
  /** It needs the files beside it, so a copy of it would not run. */
  tiedToFolder?: boolean;
}

/** A config's `command`, and the bench that its paths are relative to. */
export interface OwnCommand {
  argv: readonly string[];
  root: string;
}

/** A process's private folders. */
export interface Place {
  work: string;
  home: string;
  tmp: string;
}

/** What of a run an administrator's settings can get in the way of. */
export interface ManagedRun {
  shell: WireRequest["shell"];
  sandboxed: boolean;
  rehearsal: boolean;
  packs: readonly Pack[];
}

/**
 * Where an administrator sets an agent up for a whole machine. No flag of the CLI outranks that.
 */
export interface ManagedSource {
  folders: string[];
  /** The files in them that reach a run. */
  files: RegExp;
  /** A clause for each setting that would break the run. */
  obstacles(settings: SettingsObject, run: ManagedRun): (string | false)[];
}

export interface WireRequest {
  work: string;
  packs: readonly Pack[];
  /** A folder beside the work copy that the worker can reach, for the packs' files. */
  outside: string;
  /** The worker's home, unless the work copy is only for the user to look at. */
  home?: string;
  config: Config;
  /** The MCP servers that the config names, besides those of its packs. */
  servers: McpServers;
  shell: "open" | "listed";
  /** Commands that the worker may run in a listed shell: prefixes, or patterns with `*`. */
  allow: readonly string[];
  /** The folders and commands to refuse, in any shell. */
  deny: { folders: readonly string[]; commands: readonly string[] };
  /** The agent's managed settings on this machine. */
  managed?: SettingsObject;
}

/** A work copy that is wired for one agent. */
export interface Wired {
  /** Stored with the run as settings.json. */
  settings: Record<string, unknown>;
  /** Each command or skill that a flow can type, to the name that the CLI knows it by. */
  commands: Record<string, string>;
  /** For a CLI that does not list its commands as it starts, and has none but those. */
  knowsNoOthers?: boolean;
  /** Added to every turn's command line. */
  args: string[];
  /** Added to every turn's environment. */
  env?: Environment;
  /** Every MCP server, by the name that the CLI gets. Variables in them are not yet filled in. */
  servers?: McpServers;
  /** Where flowbench types no command into the CLI: the text that each stands for. */
  expansions?: Record<string, string>;
  /** Whether a hook is a pack's, whose failure voids the run. The repo's own may fail. */
  isPackHook?(hook: HookEvent): boolean;
  /** Why the set-up is not as wired, judged by a turn's first `init` and the events before it. */
  check?(init: InitEvent, before: readonly AgentEvent[], turn: { resumed: boolean }): string | null;
}

export interface ConnectRequest {
  install: Install;
  place: Place;
  model: string;
  /**
   * The scripted model of a rehearsal.
   * With it, nothing of the user's login or endpoint is passed on.
   */
  scripted: string | null;
  /** Gives a stand-in for each credential that requests carry. */
  vault: Vault;
  /** To be told of every credential that the CLI must hold itself, as it does to sign requests. */
  redactor: Redactor;
}

/** How a CLI in a private home reaches its model. */
export interface Connection {
  env: Environment;
  /** What the sandbox must show as well. */
  paths: string[];
  /** Folders to put first on PATH. */
  bins?: string[];
  /**
   * The model's URLs or hosts, which a sealed network lets through and which get the real key.
   * A scripted one needs none, and neither does a variable such as X_BASE_URL in `env`.
   */
  endpoints?: string[];
  /**
   * Keeps a shared login current. Called before each call of the CLI, and now and then during it.
   */
  refresh?(): Promise<void>;
  /** Keys that take the place of the administrator's, where the sandbox can show a copy of those. */
  managed?: SettingsObject;
  /** What a rehearsal runs in place of an executable or a model that cannot be scripted. */
  standIn?: { install?: Install; model?: string };
}

export interface TurnSpec {
  place: Place & { env: Environment };
  wired: Wired;
  model: string;
  effort: string | null;
  /** A key of `wired.commands`, or a command of the CLI's own. */
  command: string | null;
  text: string;
  resume: string | null;
  /** The session's earlier turns. */
  history: readonly { command: string | null; text: string; answer: string }[];
  maxSteps: number;
  budgetUsd: number | null;
}

export interface PoSpec {
  place: TurnSpec["place"];
  model: string;
  prompt: string;
  /**
   * The JSON Schema of the answer, which the `end` event carries as `structured`, or as JSON in its
   * text.
   */
  schema: object;
}

export interface Meter {
  /** Hands on each record of each new call. */
  follow(onCall: (call: MeteredCall) => void): Disposable;
  /** Hands on what each new call says. None of that is stored, but by the one who reads it. */
  read(onPart: (part: CallPart) => void): Promise<Disposable>;
  /** Waits for the records that are on their way. */
  settle(): Promise<void>;
}

/** Both ends of a running CLI, for a protocol in which each side answers the other. */
export interface Channel {
  /** The lines that it prints. */
  lines: ReadableStream<string>;
  send(line: string): void;
  /** Adds a line to the turn's stream, which gets nothing else of what the CLI prints. */
  record(line: object): void;
  /** Aborted when the turn is to stop. */
  signal: AbortSignal;
  kill(): void;
  meter: Meter;
}

/** Prompts go on stdin: arguments are limited in size, and show in `ps`. */
export interface Invocation {
  args: string[];
  /** All of its input, or the code that talks with it. */
  stdin: string | ((channel: Channel) => Promise<void>);
  env?: Environment;
  /** Puts a line with these fields before the stream, and one with the exit code after it. */
  framing?: Record<string, unknown>;
  /**
   * Gives the new lines of a log that says more than the CLI prints.
   * They join the stream as they come.
   */
  journal?(): string[];
}

/**
 * Collects evidence that the stream lacks.
 * Each call gives the new lines; the parser reads them too.
 */
export type SideReader = (
  turn: { events: readonly AgentEvent[]; ended: boolean },
) => Promise<string[]>;

/** Where an agent finds a repo's own instructions and parts. */
export interface RepoLayout {
  /** The instruction file that a config's text goes to. */
  instructionsFile: string;
  /** Globs of the files that it loads by their names, at the start or later. */
  instructions: string[];
  /** Its files at the top of a repo, of which an earlier one may hide a later one. */
  rivals?: string[];
  /** With `@PATH`, one of them brings in another file. */
  followsImports?: boolean;
  /** The keys of its settings files that hold instructions, or name more files of them. */
  instructionKeys?: string[];
  /** Globs of the files that one settings file names. */
  namedInstructions?(settings: SettingsObject): string[];
  /** Folders. */
  skills?: string[];
  commands?: string[];
  subagents?: string[];
  /** A JSON file with Claude Code's kind of hooks. */
  hooksFile?: string;
  /** The files with which a repo sets it up, and what of each is loaded. */
  settings?: RepoSettingsFile[];
  /** Its folders in the work copy, which stay out of the diff. */
  privateFolders: string[];
}

/** An agent CLI. Only its own folder knows its flags and events. */
export interface Agent {
  name: string;
  /** What its makers call it. */
  title?: string;
  defaultModel: string;
  /** Where npm has it. Without this, each config names its own `command`. */
  distribution?: Distribution;
  layout: RepoLayout;
  managed?: ManagedSource;
  dialect: Dialect;
  /** The kinds of tool call that its evidence may not show, unless a run has one. */
  blindTo?: ToolEvent["kind"][];
  /** The keys of a config that only some agents honour. */
  honours: ("mcp" | "primaryAgent")[];
  /** The PO's model where none is set, if `defaultModel` could need a second account. */
  poModelFor?(workerModel: string): string;
  /**
   * The model that a name stands for; null for an alias that the CLI resolves, and knows the price
   * of. It throws on a model that the CLI cannot run.
   */
  modelBehind?(name: string): string | null;
  /** The parts of a pack that would not work on it. By default, those that need Claude Code. */
  unsupportedParts?(pack: Pack): string[];
  /** The efforts that it knows, if `effort` is not one of them; else null. */
  effortsInPlaceOf?(effort: string, install: Install): Promise<string[] | null>;
  /** Where the user's login would come from; null if none is found. It reads no more than that. */
  findLogin?(): string | null;
  /**
   * Throws if the user's own CLI would use a login or a provider that a run cannot be given.
   * `ofRepo` are the files of `layout.settings` that the task's repo has, by their path.
   */
  checkLogin?(
    about: { model: string; ofRepo: Record<string, SettingsObject> },
  ): void | Promise<void>;
  wire(request: WireRequest): Wired;
  connect(request: ConnectRequest): Connection | Promise<Connection>;
  turn(spec: TurnSpec): Invocation;
  /** One question, with no tools, hooks or instruction files, and no transcript. */
  po(spec: PoSpec): Invocation;
  /**
   * A parser for one turn: its stream, then its side lines.
   * It throws on a line that it cannot read.
   */
  createParser(): (line: string) => AgentEvent[];
  /** Made once a run. */
  createSideReader?(place: Place): SideReader;
  /**
   * For streams that can split a credential across lines.
   * It may hold lines back until called with null.
   */
  createScrubber?(redactor: Redactor): (line: string | null) => string[];
}
