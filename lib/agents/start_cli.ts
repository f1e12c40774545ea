import { type Child, launch, type Output } from "../sandbox/launch.ts";
import type { Invocation } from "./agent.ts";
import { type Cli, launchOf } from "./cli.ts";
import { CLOSING, OPENING } from "./framing.ts";
import { talkWith } from "./talk.ts";

const JOURNAL_MS = 50;

/**
 * Starts a CLI. `output.stdout` gets what it prints, with its journal and our framing merged in.
 */
export function startCli(cli: Cli, invocation: Invocation, output: Output): Child {
  const { framing, journal } = invocation;
  const opening = framing ? [JSON.stringify({ type: OPENING, ...framing })] : [];
  let stopped = false;
  let failure: { error: unknown } | undefined;
  // The journal goes first: what a CLI prints is the result of what it has already written there.
  const relay = (printed: string[]): void => {
    const lines = [...opening.splice(0), ...journal?.() ?? [], ...printed];
    if (lines.length > 0) output.stdout(lines);
  };
  const { stdin } = invocation;
  const relayed = { stdout: relay, stderr: output.stderr };
  const child = typeof stdin === "string"
    ? launch({ ...launchOf(cli, invocation), stdin }, relayed)
    : talkWith(launchOf(cli, invocation), { talk: stdin, meter: cli.meter!, output: relayed });
  const timer = framing && setInterval(() => {
    try {
      relay([]);
    } catch (error) {
      failure ??= { error };
      child.kill();
    }
  }, JOURNAL_MS);
  const stopping = (stop: () => void) => (): void => {
    stopped = true;
    stop();
  };
  return {
    finished: child.finished.finally(() => clearInterval(timer)).then((code) => {
      if (failure) throw failure.error;
      if (framing) relay([JSON.stringify({ type: CLOSING, code, stopped })]);
      return code;
    }),
    interrupt: stopping(child.interrupt),
    kill: stopping(child.kill),
    overflowed: child.overflowed,
    preludeFault: child.preludeFault,
  };
}
