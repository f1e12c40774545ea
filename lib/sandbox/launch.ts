import { allEnded } from "../system/concurrency.ts";
import { feed, streamLines } from "../system/lines.ts";
import { OutputMeter } from "../system/output_limit.ts";
import { which } from "../system/places.ts";
import { signal } from "../system/processes.ts";
import { type Access, NO_ACCESS } from "./access.ts";
import { preludeOf } from "./prelude.ts";
import type { Program, Sandbox } from "./sandbox.ts";

/** How to start untrusted code: the agent, the PO and whatever the worker wrote. */
export interface Launch extends Program {
  stdin?: string | ReadableStream<string>;
  sandbox: Sandbox;
  /** By default, none. */
  access?: Access;
}

export interface Child {
  /** The exit code, once it and all that it started have ended and its output is read. */
  finished: Promise<number>;
  interrupt(): void;
  kill(): void;
  /** Whether it was killed for printing more than `OUTPUT_LIMIT`. */
  overflowed(): boolean;
  /** Once it has finished: why its tunnels or services did not start, or null. */
  preludeFault(): string | null;
}

export interface Output {
  stdout(lines: string[]): void;
  stderr(lines: string[]): void;
  /** Called when its tunnels and services are up, if it has any. */
  afterPrelude?(): void;
}

/**
 * Prints an empty line from inside the sandbox, and runs its arguments once we answer. So the
 * program never starts if flowbench was killed before the sandbox was set to die with it.
 */
const HANDSHAKE = ["/bin/sh", "-c", 'echo; read -r _ && exec "$@"', "sh"];

let newSession: string[] | undefined;

/** In a session of its own, a child does not get the terminal's Ctrl-C: we decide how it stops. */
function findNewSession(): string[] {
  const setsid = which("setsid");
  if (setsid) return [setsid];
  const perl = which("perl");
  return perl ? [perl, "-MPOSIX", "-e", "setsid; exec @ARGV", "--"] : [];
}

function spawn({ argv, cwd, env }: Program): Deno.ChildProcess {
  newSession ??= findNewSession();
  const [executable, ...args] = [...newSession, ...argv];
  return new Deno.Command(executable, {
    args,
    cwd,
    env,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** Starts a program in its sandbox, and hands its output on line by line. */
export function launch(spec: Launch, output: Output): Child {
  const { sandbox, access = NO_ACCESS, cwd, env } = spec;
  const prelude = preludeOf(access);
  const argv = [...HANDSHAKE, ...prelude, ...spec.argv];
  const command = sandbox.wrap({ argv, cwd, env }, access);
  const child = spawn(command);
  const meter = new OutputMeter();
  let greeted = false;
  let inPrelude = prelude.length > 0;
  const preludeErrors: string[] = [];
  let killed = false;
  let ended = false;

  function kill(): void {
    if (ended) return;
    killed = true;
    signal(-child.pid, "SIGKILL");
    signal(child.pid, "SIGKILL");
  }

  function onStdout(lines: string[]): void {
    if (!greeted) {
      greeted = true;
      lines.shift();
      feed(child.stdin, "\n", spec.stdin ?? "");
    }
    if (inPrelude && lines.length > 0) {
      inPrelude = false;
      lines.shift();
      output.afterPrelude?.();
    }
    if (lines.length > 0) output.stdout(lines);
  }

  function onStderr(lines: string[]): void {
    if (inPrelude) preludeErrors.push(...lines);
    output.stderr(lines);
  }

  async function read(stream: ReadableStream<Uint8Array>, use: Output["stdout"]): Promise<void> {
    try {
      await streamLines(stream, (lines, bytes) => {
        if (meter.overflowed) return;
        meter.add(lines, bytes);
        if (meter.overflowed) kill();
        else use(lines);
      });
    } catch (error) {
      // Output that cannot be stored, as on a full disk, must not go on being paid for.
      kill();
      throw error;
    }
  }

  /** Does not wait for the output to end: a stray process may be holding it open. */
  async function exitAndCleanUp(): Promise<number> {
    const { code } = await child.status;
    ended = true;
    await command.cleanUp?.({ pid: child.pid, killed });
    return code;
  }

  async function readOutput(): Promise<void> {
    await Promise.all([read(child.stdout, onStdout), read(child.stderr, onStderr)]);
    // A sandbox that failed to start never asks for its input.
    if (!greeted) feed(child.stdin, "");
  }

  return {
    finished: allEnded([exitAndCleanUp(), readOutput()]).then(([code]) => code),
    interrupt: () => greeted && !inPrelude && !ended ? command.interrupt(child.pid) : kill(),
    kill,
    overflowed: () => meter.overflowed,
    preludeFault: () => inPrelude && !killed ? preludeErrors.join("\n") : null,
  };
}
