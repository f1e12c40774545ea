import { sumDollars } from "../../accounting/money.ts";
import { seconds } from "../../accounting/stages.ts";
import type { ProviderError } from "../../agents/cli.ts";
import type { MeteredCall } from "../../sandbox/proxy/metered_call.ts";
import { sumTokens } from "../../system/tokens.ts";
import type { PoRecord, TurnRecord } from "../../store/ledger.ts";
import { FORMAT } from "../../store/meta.ts";
import { startStopwatch } from "../../system/clock.ts";
import { askOnce, type PoContext } from "../questions/ask_once.ts";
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

export interface PoAnswer {
  record: PoRecord;
  error: ProviderError | null;
  /** The PO called the work done, but also answered a question, so the record says `question`. */
  reopened?: boolean;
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
  using stopwatch = startStopwatch();
  return await ask(consultation, context, stopwatch.seconds);
}

/** One record for a consultation that a usage limit split in two. */
export function joinRecords(earlier: PoRecord, later: PoRecord): PoRecord {
  return {
    ...later,
    errors: [...earlier.errors, ...later.errors],
    usd: sumDollars([earlier.usd, later.usd]),
    usd_is_lower_bound: earlier.usd_is_lower_bound || later.usd_is_lower_bound,
    tokens: sumTokens([earlier.tokens, later.tokens]),
    wall_s: seconds(earlier.wall_s + later.wall_s),
    calls: [...earlier.calls ?? [], ...later.calls ?? []],
  };
}

async function ask(
  consultation: Consultation,
  context: PoContext,
  elapsed: () => number,
): Promise<PoAnswer> {
  const bills: TurnRecord[] = [];
  const calls: MeteredCall[] = [];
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
    usd_is_lower_bound: bills.some((bill) => bill.usd_is_lower_bound),
    tokens: sumTokens(bills.flatMap((bill) => Object.values(bill.models))),
    wall_s: seconds(elapsed()),
    calls,
  });
  while (bills.length < TRIES) {
    const question = { prompt: poPrompt(consultation), schema: ANSWER_JSON_SCHEMA };
    const { value, error, problem, ...spent } = await askOnce(question, context);
    bills.push(spent.bill);
    calls.push(...spent.calls);
    const answer = answerSchema.safeParse(value);
    if (answer.success) {
      const { reply, facts } = answer.data;
      const kind = kindOf(answer.data, consultation);
      // Only the reply to a question reaches the worker.
      const given = readFacts(kind === "question" ? facts : [], consultation.brief.factIds);
      errors.push(...given.errors);
      const reopened = answer.data.kind === "done" && kind !== "done";
      return { record: recordOf({ kind, reply, facts: given.facts }), error: null, reopened };
    }
    errors.push(problem);
    if (error || context.signal.aborted) return { record: recordOf({}), error };
  }
  const kind = guessKind(consultation.message);
  return {
    record: recordOf({ kind, reply: kind === "question" ? FALLBACK_REPLY : "", fallback: true }),
    error: null,
  };
}
