import type { Environment } from "../system/environment.ts";
import type { Access, Hidden } from "./access.ts";
import type { Reach } from "./proxy/hosts.ts";

/** One way to contain untrusted code. Each has a file in this folder and a line in registry.ts. */
export interface Sandbox {
  name: string;
  /** The only operating system that has it, if there is just one. */
  system?: typeof Deno.build.os;
  /** Whether it holds a program to its `Access` at all. */
  enforces: boolean;
  /** Whether it can show a folder under another path. */
  mounts: boolean;
  /** Whether programs without the network each get their own loopback, so ports cannot clash. */
  ownLoopback: boolean;
  /** How its own error messages begin, which tells them from those of the program inside. */
  errorPrefix?: string;
  /** Tries it on this machine. Called once, before any other method. */
  probe(): Promise<Probe>;
  /** Only for a sandbox that runs programs in an image, and not on this machine's tools. */
  fetchImage?(image: string): Promise<void>;
  /** Whether this ending is a failure of the sandbox itself, for which no program is to blame. */
  failedToStart?(ending: { code: number; output: string }): boolean;
  /** The command that runs `program` inside it. */
  wrap(program: Program, access: Access): WrappedCommand;
}

/** This machine's sandbox, with what it must hide and show for one bench. */
export interface BenchSandbox extends Sandbox {
  overlays: boolean;
  hide: Hidden[];
  /** What the user's settings show besides the system's folders. */
  expose: string[];
  /** What an install may reach besides the user's registries. */
  reach: Reach;
  /** Throws unless a sandbox works, or the user has chosen to go without. */
  allowOthersCode(): void;
}

export interface Probe {
  /** Why it does not work here, and how to get it. Null if it works. */
  problem: string | null;
  /** Whether it can give `Access.overlays`. */
  overlays: boolean;
}

export interface Program {
  argv: readonly string[];
  cwd: string;
  /** All of its environment. For a sandbox on this machine, TMPDIR must be a folder of its own. */
  env: Environment;
}

/** It is started as the leader of a new process group. Killing it kills that group. */
export interface WrappedCommand extends Program {
  /** Sends Ctrl-C to the program inside. `pid` is that of this command. */
  interrupt(pid: number): void;
  /** Ends whatever outlives the command. */
  cleanUp?(exit: Exit): void | Promise<void>;
}

export interface Exit {
  pid: number;
  killed: boolean;
}
