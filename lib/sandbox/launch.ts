import { bubblewrapArgs } from "./bubblewrap.ts";
import type { Access } from "./access.ts";
import type { Environment } from "../system/environment.ts";
import { feed, streamLines } from "../system/lines.ts";
import { OutputMeter } from "../system/output_limit.ts";
import { which } from "../system/places.ts";
import { childOf, killStrays, signal } from "../system/processes.ts";
import { seatbeltProfile } from "./seatbelt.ts";

/** How to start untrusted code: the agent, the PO and whatever the worker wrote. */
export interface Launch {
  argv: readonly string[];
  cwd: string;
  /** All of its environment. TMPDIR must be a folder of its own. */
  env: Environment;
  stdin?: string;
  /** Null runs it with no sandbox. */
  access: Access | null;
}

export interface Child {
  /** The exit code, once it and all that it started have ended and its output is read. */
  finished: Promise<number>;
  interrupt(): void;
  kill(): void;
  /** Whether it was killed for printing more than `OUTPUT_LIMIT`. */
  overflowed(): boolean;
}

export interface Output {
  stdout(lines: string[]): void;
  stderr(lines: string[]): void;
}

// It waits for a line from us, so it never starts if we were killed before the sandbox was tied to our life.
const HANDSHAKE = 'echo; read -r _ && exec "$@"';
// Only bubblewrap can end a process with its parent. Elsewhere a watcher does.
const WATCHDOG =
  '(trap "" INT; while kill -0 $PPID; do sleep 1; done; kill -9 0) </dev/null >/dev/null 2>&1 & exec "$@"';

let found: { newSession: string[]; bwrap: string } | undefined;

/** In a session of its own, the child does not get the terminal's Ctrl-C: we decide how it stops. */
function findNewSession(): string[] {
  const setsid = which("setsid");
  if (setsid) return [setsid];
  const perl = which("perl");
  return perl ? [perl, "-MPOSIX", "-e", "setsid; exec @ARGV", "--"] : [];
}

function commandLine(spec: Launch, bubblewrapped: boolean): string[] {
  const { newSession, bwrap } = found ??= {
    newSession: findNewSession(),
    bwrap: which("bwrap") ?? "bwrap",
  };
  const command = ["/bin/sh", "-c", HANDSHAKE, "sh", ...spec.argv];
  if (spec.access && bubblewrapped) {
    const args = bubblewrapArgs(spec.access, { cwd: spec.cwd, tmp: spec.env.TMPDIR });
    return [...newSession, bwrap, ...args, ...command];
  }
  const seatbelt = spec.access ? ["/usr/bin/sandbox-exec", "-p", seatbeltProfile(spec.access)] : [];
  return [...newSession, "/bin/sh", "-c", WATCHDOG, "sh", ...seatbelt, ...command];
}

export function launch(spec: Launch, output: Output): Child {
  const bubblewrapped = spec.access !== null && Deno.build.os === "linux";
  const [program, ...args] = commandLine(spec, bubblewrapped);
  const child = new Deno.Command(program, {
    args,
    cwd: bubblewrapped ? "/" : spec.cwd,
    env: { ...spec.env, PWD: spec.cwd },
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  let state: "starting" | "running" | "ended" = "starting";
  let greeted = false;

  const kill = (): void => {
    if (state === "ended") return;
    signal(-child.pid, "SIGKILL");
    signal(child.pid, "SIGKILL");
  };
  const onStdout = (lines: string[]): void => {
    if (!greeted) {
      greeted = true;
      if (state === "starting") state = "running";
      lines.shift();
      feed(child.stdin, `\n${spec.stdin ?? ""}`);
    }
    if (lines.length > 0) output.stdout(lines);
  };
  const meter = new OutputMeter();
  const metered =
    (onLines: (lines: string[]) => void) => (lines: string[], bytes: number): void => {
      if (meter.overflowed) return;
      meter.add(lines, bytes);
      if (meter.overflowed) kill();
      else onLines(lines);
    };
  const exited = child.status.then(({ code }) => {
    state = "ended";
    if (bubblewrapped) return code;
    signal(-child.pid, "SIGKILL");
    killStrays(spec.env.TMPDIR);
    return code;
  });
  const reading = Promise.all([
    streamLines(child.stdout, metered(onStdout)),
    streamLines(child.stderr, metered(output.stderr)),
  ]);
  // A sandbox that failed to start never asks for its input.
  reading.then(() => greeted ? undefined : feed(child.stdin, ""), () => {});
  return {
    // Output that cannot be stored, as on a full disk, must not go on being paid for.
    finished: reading.then(
      () => exited,
      (error) => (kill(), exited.then(() => Promise.reject(error))),
    ),
    interrupt(): void {
      if (state !== "running") return kill();
      // bwrap dies of SIGINT and takes the CLI with it, so the signal goes to the process group inside.
      const leader = bubblewrapped ? childOf(child.pid) : child.pid;
      if (leader !== undefined) signal(-leader, "SIGINT");
    },
    kill,
    overflowed: () => meter.overflowed,
  };
}
