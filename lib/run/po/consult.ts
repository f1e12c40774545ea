import { z } from "zod";
import { sumDollars } from "../../accounting/money.ts";
import { seconds } from "../../accounting/stages.ts";
import type { ProviderError } from "../../agents/cli.ts";
import type { MeteredCall } from "../../sandbox/proxy/metered_call.ts";
import type { PoRecord, TurnRecord } from "../../store/ledger.ts";
import { FORMAT } from "../../store/meta.ts";
import { startStopwatch } from "../../system/clock.ts";
import { matchName } from "../../system/suggest.ts";
import { sumTokens } from "../../system/tokens.ts";
import { sharedWords } from "../../system/words.ts";
import { askOnce, type PoContext } from "../questions/ask_once.ts";
import { documentsNamed } from "./documents.ts";
import {
  type Answer,
  ANSWER_JSON_SCHEMA,
  answerSchema,
  type Consultation,
  type EarlierTurn,
  poPrompt,
} from "./prompt.ts";

const factSchema = z.object({ id: z.string(), asked: z.boolean() });

/**
 * The facts that the PO says it gave away.
 * An entry that cannot be used is an error, and costs no other.
 */
export function readFacts(
  entries: readonly unknown[],
  known: readonly string[],
): Pick<PoRecord, "facts" | "errors"> {
  const read = entries.map((entry) => {
    const fact = factSchema.safeParse(entry).data;
    const id = fact && matchName(fact.id.replace(/^\s*\[|\]\s*$/g, ""), known);
    return fact && id ? { id, asked: fact.asked } : null;
  });
  const unusable = read.filter((fact) => fact === null).length;
  return {
    facts: read.filter((fact) => fact !== null),
    errors: unusable > 0
      ? [`${unusable} of its ${entries.length} facts had no known id, or no "asked"`]
      : [],
  };
}

/** One word may be shared by chance. */
const STATING_WORDS = 2;

/**
 * A reply gives a fact by stating it, or by answering a question on it. An approval does neither,
 * whatever the PO lists: facts that the reply does not spell need a question each.
 */
export function factsGiven(
  listed: PoRecord["facts"],
  { brief, message, reply }: Pick<Consultation, "brief" | "message"> & { reply: string },
): PoRecord["facts"] {
  const stated = listed.filter(({ id }) =>
    sharedWords(reply, brief.facts.get(id)!) >= STATING_WORDS
  );
  const questions = message.match(/[?？]+/g)?.length ?? 0;
  const given = listed.length - stated.length <= questions ? listed : stated;
  return given.filter(({ id }) => brief.hiddenIds.includes(id));
}

const OPTION = /^\s*(?:[-*]\s+)?\**(?:\(?[1-9A-Da-d][.)]|Option\s+\w+)/;
const INVITES_CHOICE = /\?|\b(options?|choose|choices?|pick|prefer|which)\b/i;

/**
 * Decides when the PO gave no usable answer: a message that ends on a question or on options wants
 * a reply.
 */
function guessKind(message: string): "question" | "done" {
  const lines = message.split("\n").filter((line) => line.trim() !== "");
  if (/\?[\s*_`)"']*$/.test(lines.at(-1) ?? "")) return "question";
  const listStart = lines.findLastIndex((line) => !OPTION.test(line) && !/^\s/.test(line)) + 1;
  const options = lines.slice(listStart).filter((line) => OPTION.test(line));
  // A summary often ends in a numbered list too, so the line before it must invite a choice.
  const invited = INVITES_CHOICE.test(lines.slice(Math.max(0, listStart - 1)).join("\n"));
  return options.length >= 2 && (invited || !/^\s*\d/.test(options[0])) ? "question" : "done";
}

/** Looser than `guessKind`: for when the PO has written a reply, and so seems to have seen a question. */
function mayAsk(message: string): boolean {
  return /[?？][*_`)"']*(\s|$)/.test(message) || guessKind(message) === "question";
}

const FALLBACK_REPLY = "Go with what you recommend.";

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

/** What the driver knows of a question to the PO. */
export type PoQuestion = Pick<Consultation, "request" | "stage" | "staged" | "closing" | "message">;

/** The PO of one run. It remembers the conversation, also where the worker's session is new. */
export class ProductOwner {
  #earlier: EarlierTurn[] = [];
  #since = new Date();

  constructor(
    private knows: Pick<Consultation, "method" | "brief" | "note">,
    private context: PoContext & { work: string },
  ) {}

  /** A provider's error is returned, never papered over by the heuristic. */
  async consult(question: PoQuestion): Promise<PoAnswer> {
    using stopwatch = startStopwatch();
    const { knows, context } = this;
    const { message } = question;
    const reading = { work: context.work, since: this.#since, limit: knows.method.reading };
    const documents = await documentsNamed(message, reading);
    const consultation = { ...question, ...knows, earlier: this.#earlier, documents };
    const answer = await ask(consultation, context, stopwatch.seconds);
    const { kind, reply } = answer.record;
    if (kind !== null) this.#earlier.push({ message, reply: kind === "question" ? reply : "" });
    return answer;
  }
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
    documents: consultation.documents.map(({ path }) => path),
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
      const listed = readFacts(kind === "question" ? facts : [], [
        ...consultation.brief.facts.keys(),
      ]);
      errors.push(...listed.errors);
      const given = factsGiven(listed.facts, { ...consultation, reply });
      const reopened = answer.data.kind === "done" && kind !== "done";
      return { record: recordOf({ kind, reply, facts: given }), error: null, reopened };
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
