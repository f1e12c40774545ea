import { seconds } from "../../accounting/stages.ts";
import type { Invocation, SideReader } from "../../agents/agent.ts";
import { type Cli, lenientParser } from "../../agents/cli.ts";
import { startCli } from "../../agents/start_cli.ts";
import type { AgentEvent, TimedEvent } from "../../store/agent_event.ts";
import type { MeteredCall } from "../../sandbox/proxy/metered_call.ts";
import { slim } from "../../store/evidence.ts";
import { startStopwatch } from "../../system/clock.ts";
import { sleep } from "../../system/interrupt.ts";
import { lastLines } from "../../system/shell.ts";
import { capped, invalid, proxyFailed } from "./endings.ts";
import type { TurnLog } from "./turn_log.ts";
import { type Stop, stopFor, type TurnWatch } from "./turn_watch.ts";

const TICK_SECONDS = 0.2;
const LOGIN_SECONDS = 20;
/** How long a CLI gets to print its bill after SIGINT. */
const GRACE_SECONDS = 20;

export interface TurnControls {
  cli: Cli;
  log: TurnLog;
  watch: TurnWatch;
  readSide: SideReader | undefined;
  /** Gets all that was seen when the spend may have changed, and null at every tick. */
  checkSpend(seen: Seen | null): Stop | null;
}

export interface Seen {
  events: TimedEvent[];
  /** Undefined with no meter. */
  calls: MeteredCall[] | undefined;
}

export interface TurnOutcome extends Seen {
  code: number;
  wall_s: number;
  stop: Stop | null;
  stderr: string;
}

/**
 * Runs the CLI once, storing what it prints and stopping it when the watch or its spend says so.
 */
export async function takeTurn(
  invocation: Invocation,
  controls: TurnControls,
): Promise<TurnOutcome> {
  await controls.cli.refreshLogin();
  using stopwatch = startStopwatch();
  return await followCli(invocation, controls, stopwatch.seconds);
}

async function followCli(
  invocation: Invocation,
  controls: TurnControls,
  now: () => number,
): Promise<TurnOutcome> {
  const { cli, log, watch, readSide, checkSpend } = controls;
  const parse = lenientParser(cli.agent);
  const scrub = cli.agent.createScrubber?.(cli.redactor) ??
    ((line: string | null): string[] => line === null ? [] : [line]);
  const streamed: TimedEvent[] = [];
  const side: TimedEvent[] = [];
  let stopping: { stop: Stop; at: number } | undefined;
  let stderr = "";
  const calls = new Map<number, MeteredCall>();
  let failure: { error: unknown } | undefined;
  const seen = (): Seen => ({
    events: [...streamed, ...side],
    calls: cli.meter ? [...calls.values()] : undefined,
  });

  const consider = (stop: Stop | null): void => {
    // A leak voids the run even if it shows while the CLI is already stopping.
    if (stop?.reason === "leak" && stopping) stopping.stop = stop;
    if (!stop || stopping) return;
    stopping = { stop, at: now() };
    // SIGINT, not SIGTERM: only then does the CLI print the result line that holds this turn's
    // cost.
    if (stop.hard) child.kill();
    else child.interrupt();
  };
  const take = (lines: readonly string[], into: TimedEvent[]): void => {
    const fresh: AgentEvent[] = lines.flatMap((line) => {
      consider(watch.onLine(line, now()));
      return parse(line);
    });
    for (const event of fresh) {
      into.push({ ...slim(event), at: now(), side: into === side });
      consider(watch.onEvent(event));
    }
    if (fresh.some(({ type }) => type === "call" || type === "total")) {
      consider(checkSpend(seen()));
    }
  };
  const redacted = (lines: readonly string[]): string[] =>
    lines.map((line) => cli.redactor.redact(line));
  const collectSide = async (ended: boolean): Promise<void> => {
    const lines = redacted(await readSide?.({ events: [...streamed, ...side], ended }) ?? []);
    log.side(lines);
    take(lines, side);
  };

  using _metering = cli.meter?.follow((call) => {
    try {
      log.call(cli.redactor.redact(JSON.stringify(call)));
      calls.set(call.id, call);
      if (call.tokens) consider(checkSpend(seen()));
    } catch (error) {
      // A call that cannot be stored, as on a full disk, must be the last that is paid for.
      failure ??= { error };
      child.kill();
    }
  });
  const child = startCli(cli, invocation, {
    stdout(raw): void {
      const lines = redacted(raw);
      log.stream(lines.flatMap((line) => scrub(line)), now());
      take(lines, streamed);
    },
    stderr(raw): void {
      const lines = redacted(raw);
      log.stderr(lines);
      stderr = lastLines([stderr, ...lines].join("\n"));
    },
  });
  const exited = new AbortController();
  const finished = child.finished.finally(() => exited.abort());
  // It is awaited below. Until then, a failure must not count as unhandled.
  finished.catch(() => {});
  try {
    let refreshedAt = 0;
    while (true) {
      await sleep(TICK_SECONDS, exited.signal);
      if (exited.signal.aborted) break;
      await collectSide(false);
      const fault = cli.fault();
      consider(fault ? stopFor(proxyFailed(fault)) : checkSpend(null) ?? watch.onTick(now()));
      if (stopping && now() - stopping.at > GRACE_SECONDS) child.kill();
      if (now() - refreshedAt < LOGIN_SECONDS) continue;
      refreshedAt = now();
      await cli.refreshLogin();
    }
  } finally {
    child.kill();
  }
  const code = await finished;
  await cli.meter?.settle();
  if (failure) throw failure.error;
  if (child.overflowed()) consider(stopFor(capped("output_limit")));
  const fault = child.preludeFault();
  if (fault !== null) consider(stopFor(invalid("setup", cli.redactor.redact(fault))));
  const wall_s = seconds(now());
  log.stream(scrub(null), wall_s);
  await collectSide(true);
  return { ...seen(), code, wall_s, stop: stopping?.stop ?? null, stderr };
}
