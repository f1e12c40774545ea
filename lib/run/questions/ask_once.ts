import { accountTurn, finalEnd, type LedgerRules, OPENING_STATE } from "../../accounting/ledger.ts";
import type { PoSpec } from "../../agents/agent.ts";
import {
  type Cli,
  lenientParser,
  loginRefused,
  type ProviderError,
  providerError,
} from "../../agents/cli.ts";
import { startCli } from "../../agents/start_cli.ts";
import type { TimedEvent } from "../../store/agent_event.ts";
import type { MeteredCall } from "../../sandbox/proxy/metered_call.ts";
import type { TurnRecord, TurnRequest } from "../../store/ledger.ts";
import { FORMAT } from "../../store/meta.ts";
import { startTimer, type Timer } from "../../system/clock.ts";
import { parseLine } from "../../system/lines.ts";
import { lastLines } from "../../system/shell.ts";
import { TextTail } from "../../system/output_limit.ts";

/** Longer than the CLI's own retries, so that an outage shows as one. */
const CALL_SECONDS = 360;
const GRACE_SECONDS = 15;
const STDERR_CHARACTERS = 100_000;

export interface PoContext {
  cli: Cli;
  rules: LedgerRules;
  signal: AbortSignal;
}

type JsonQuestion = Pick<PoSpec, "prompt" | "schema">;

interface JsonReply {
  /** Not yet checked against the schema. */
  value: unknown;
  bill: TurnRecord;
  calls: MeteredCall[];
  error: ProviderError | null;
  /** What to say if `value` is no answer. */
  problem: string;
}

const ONE_OFF: TurnRequest = {
  format: FORMAT,
  turn: 1,
  prompt: "",
  source: "task",
  stage: "po",
  command: null,
  design: false,
  resume: null,
  started_at: "",
};

/** The stream is never stored: it could repeat the brief. */
async function call(
  { prompt, schema }: JsonQuestion,
  { cli, signal }: PoContext,
): Promise<{ events: TimedEvent[]; stderr: string }> {
  await cli.refreshLogin();
  const parse = lenientParser(cli.agent);
  const events: TimedEvent[] = [];
  const stderr = new TextTail(STDERR_CHARACTERS);
  const timers: Timer[] = [];
  const stop = (): void => {
    child.interrupt();
    timers.push(startTimer(GRACE_SECONDS, child.kill));
  };
  const invocation = cli.agent.po({
    place: cli.workspace,
    model: cli.model,
    prompt,
    schema,
  });
  const child = startCli(cli, invocation, {
    stdout(lines): void {
      const fresh = lines.flatMap((line) => parse(cli.redactor.redact(line)));
      events.push(...fresh.map((event) => ({ ...event, at: 0 })));
      const retries = fresh.filter((event) => event.type === "retry");
      if (retries.some(({ resetsAt }) => resetsAt || loginRefused(events))) stop();
      if (fresh.some((event) => event.type === "end")) {
        timers.push(startTimer(GRACE_SECONDS, child.kill));
      }
    },
    stderr: (lines) => stderr.add(lines),
  });
  timers.push(startTimer(signal.aborted ? 0 : CALL_SECONDS, stop));
  signal.addEventListener("abort", stop);
  await child.finished.finally(() => {
    timers.forEach((timer) => timer.cancel());
    signal.removeEventListener("abort", stop);
  });
  return { events, stderr: cli.redactor.redact(lastLines(stderr.text, 3)) };
}

/** One call of a CLI with no tools, for an answer in JSON. */
export async function askOnce(question: JsonQuestion, context: PoContext): Promise<JsonReply> {
  const { meter } = context.cli;
  const records = new Map<number, MeteredCall>();
  using _metering = meter?.follow((record) => records.set(record.id, record));
  const { events, stderr } = await call(question, context);
  await meter?.settle();
  const calls = meter ? [...records.values()] : undefined;
  const evidence = {
    milestone: 1,
    request: ONE_OFF,
    events,
    calls,
    unreadable: 0,
    exit: null,
    po: null,
  };
  const end = finalEnd(events, null);
  const error = providerError(events);
  const problem = end
    ? "no answer in the form that was asked for"
    : `the CLI gave no result. ${stderr}`;
  return {
    value: end?.structured ?? parseLine(/\{[^]*\}/.exec(end?.text ?? "")?.[0] ?? ""),
    bill: accountTurn(evidence, { state: OPENING_STATE, rules: context.rules }).record,
    calls: calls ?? [],
    error,
    problem: error?.text ?? problem,
  };
}
