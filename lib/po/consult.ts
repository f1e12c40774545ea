import { accountTurn, finalEnd, type LedgerRules, OPENING_STATE } from "../accounting/ledger.ts";
import { sumDollars } from "../accounting/money.ts";
import { seconds } from "../accounting/stages.ts";
import {
  type Cli,
  lenientParser,
  loginRefused,
  type ProviderError,
  providerError,
} from "../agents/cli.ts";
import { startCli } from "../agents/start_cli.ts";
import type { TimedEvent } from "../events/agent_event.ts";
import { sumTokens } from "../events/tokens.ts";
import type { PoRecord, TurnRecord, TurnRequest } from "../runs/ledger.ts";
import { FORMAT } from "../runs/meta.ts";
import { startStopwatch, startTimer, type Timer } from "../system/clock.ts";
import { parseLine } from "../system/lines.ts";
import { lastLines } from "../system/shell.ts";
import { TextTail } from "../system/text_tail.ts";
import { readFacts } from "./facts.ts";
import { FALLBACK_REPLY, guessKind, mayAsk } from "./heuristic.ts";
import {
  type Answer,
  ANSWER_JSON_SCHEMA,
  answerSchema,
  type Consultation,
  poPrompt,
} from "./prompt.ts";

const TRIES = 2;
/** Longer than the CLI's own retries, so that an outage shows as one. */
const CALL_SECONDS = 360;
const GRACE_SECONDS = 15;
const STDERR_CHARACTERS = 100_000;

export interface PoContext {
  cli: Cli;
  rules: LedgerRules;
  signal: AbortSignal;
}

export interface PoAnswer {
  record: PoRecord;
  error: ProviderError | null;
  /** The PO called the work done, but also answered a question, so the record says `question`. */
  reopened?: boolean;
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
  prompt: string,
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
    schema: ANSWER_JSON_SCHEMA,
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

/**
 * A PO sometimes answers a question and still gives another kind. The worker must hear that answer.
 */
function kindOf({ kind, reply }: Answer, { message, closing }: Consultation): Answer["kind"] {
  if (kind === "done" && closing) return kind;
  return reply.trim() !== "" && mayAsk(message) ? "question" : kind;
}

/**
 * Asks the PO about the worker's last message.
 * A provider's error is returned, never papered over by the heuristic.
 */
export async function consult(consultation: Consultation, context: PoContext): Promise<PoAnswer> {
  const stopwatch = startStopwatch();
  try {
    return await ask(consultation, context, stopwatch.seconds);
  } finally {
    stopwatch.stop();
  }
}

/** One record for a consultation that a usage limit split in two. */
export function joinRecords(earlier: PoRecord, later: PoRecord): PoRecord {
  return {
    ...later,
    errors: [...earlier.errors, ...later.errors],
    usd: sumDollars([earlier.usd, later.usd]),
    tokens: sumTokens([earlier.tokens, later.tokens]),
    wall_s: seconds(earlier.wall_s + later.wall_s),
  };
}

async function ask(
  consultation: Consultation,
  context: PoContext,
  elapsed: () => number,
): Promise<PoAnswer> {
  const bills: TurnRecord[] = [];
  const errors: string[] = [];
  const recordOf = (answer: Partial<PoRecord>): PoRecord => ({
    format: FORMAT,
    kind: null,
    reply: "",
    facts: [],
    fallback: false,
    errors,
    ...answer,
    usd: sumDollars(bills.map((bill) => bill.usd)),
    tokens: sumTokens(bills.flatMap((bill) => Object.values(bill.models))),
    wall_s: seconds(elapsed()),
  });
  while (bills.length < TRIES) {
    const { events, stderr } = await call(poPrompt(consultation), context);
    const evidence = {
      milestone: 1,
      request: ONE_OFF,
      events,
      unreadable: 0,
      exit: null,
      po: null,
    };
    bills.push(accountTurn(evidence, { state: OPENING_STATE, rules: context.rules }).record);
    const end = finalEnd(events, null);
    const answer = answerSchema.safeParse(
      end?.structured ?? parseLine(/\{[^]*\}/.exec(end?.text ?? "")?.[0] ?? ""),
    );
    if (answer.success) {
      const { reply, facts } = answer.data;
      const kind = kindOf(answer.data, consultation);
      // Only the reply to a question reaches the worker.
      const given = readFacts(kind === "question" ? facts : [], consultation.brief.factIds);
      errors.push(...given.errors);
      const reopened = answer.data.kind === "done" && kind !== "done";
      return { record: recordOf({ kind, reply, facts: given.facts }), error: null, reopened };
    }
    const error = providerError(events);
    errors.push(
      error?.text ??
        (end ? "no answer in the form that was asked for" : `the CLI gave no result. ${stderr}`),
    );
    if (error || context.signal.aborted) return { record: recordOf({}), error };
  }
  const kind = guessKind(consultation.message);
  return {
    record: recordOf({ kind, reply: kind === "question" ? FALLBACK_REPLY : "", fallback: true }),
    error: null,
  };
}
