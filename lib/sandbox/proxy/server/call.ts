import { createParser } from "eventsource-parser";
import type { CallPart, CallReply } from "../call_part.ts";
import type { MeteredCall } from "../metered_call.ts";
import { promptTokens, tokens } from "../../../system/tokens.ts";
import { readRequest, ReplyReader } from "./content.ts";
import { Body, type Json, MOST_BYTES, parseJson } from "./decoding.ts";
import { Usage } from "./usage.ts";

const FREE_PATH = /count[-_]?tokens|\/input_tokens$/i;
/** Clouds name the model in the path. */
const MODEL_IN_PATH = /\/models?\/([^/]+?)(?::\w+|\/(?:invoke|converse)[\w-]*)$/;
const LONGEST_NAME = 200;
const LONGEST_ERROR = 10_000;

let lastId = 0;

/** Whether a request asks a model for an answer. `sent` is undefined if it could not be read. */
export function isCall({ pathname }: URL, sent: Json): boolean {
  if (FREE_PATH.test(pathname)) return false;
  return MODEL_IN_PATH.test(pathname) || /\/(messages|responses|completions)$/.test(pathname) ||
    typeof sent?.model === "string" || Array.isArray(sent?.messages ?? sent?.contents);
}

/**
 * One call. It is recorded as it starts, as its first counts come and as it ends, so that a kill
 * at any moment leaves what was known.
 */
export class Call {
  #call: MeteredCall;
  #usage = new Usage();
  #recorded = "";
  /** Set from its start until its reply is told, if anyone reads along. */
  #telling?: { reply: ReplyReader; error?: CallReply["error"]; tell(part: CallPart): void };

  constructor(url: URL, sent: Json, private record: (call: MeteredCall) => void) {
    const asked = sent?.model ?? MODEL_IN_PATH.exec(url.pathname)?.[1];
    lastId++;
    this.#call = {
      id: lastId,
      at: new Date().toISOString(),
      asked: typeof asked === "string" ? asked.slice(0, LONGEST_NAME) : null,
      model: null,
      status: null,
      tokens: null,
      cut_off: true,
    };
  }

  start(): void {
    this.#note({});
  }

  /** Tells what was sent, and later what came back. */
  tellContent(sent: Json, tell: (part: CallPart) => void): void {
    const { id, asked } = this.#call;
    tell({ type: "meter.request", id, asked, ...readRequest(sent) });
    this.#telling = { reply: new ReplyReader(), tell };
  }

  /** The provider has answered with an error. */
  failed(status: number | null, error: NonNullable<CallReply["error"]>): void {
    this.#keepError(error);
    this.costNothing({ status });
  }

  /** It ended before any model worked on it. */
  costNothing(outcome: Partial<Pick<MeteredCall, "status" | "refused">> = {}): void {
    this.#note({ ...outcome, tokens: tokens(), cut_off: false });
  }

  /** The reply is in a form that the meter does not know. */
  unreadable(): void {
    this.#note({ tokens: null, cut_off: false });
  }

  answered(status: number): void {
    this.#call.status = status;
  }

  take(message: Json): void {
    const usage = this.#usage;
    usage.take(message);
    this.#telling?.reply.take(message);
    const error = message?.error ?? message?.response?.error;
    if (error) this.#keepError({ headers: {}, body: JSON.stringify({ error }) });
    if (usage.state === "failed") return this.costNothing();
    // Some gateways give zeros in place of counts.
    if (!usage.tokens || promptTokens(usage.tokens) === 0) return;
    const counts = { model: usage.model, tokens: usage.tokens, extras: usage.extras };
    const cut_off = usage.state !== "stopped";
    if (this.#call.tokens === null || !cut_off) this.#note({ ...counts, cut_off });
    else Object.assign(this.#call, counts);
  }

  /** Gives the functions that read a body, which is a stream of events or else one JSON value. */
  reader(): { add(bytes: Uint8Array): void; end(): void } {
    const text = new TextDecoder();
    const events = createParser({
      maxBufferSize: MOST_BYTES,
      onEvent: ({ data }) =>
        data === "[DONE]" ? this.end({ isWhole: true }) : this.take(parseJson(data)),
    });
    const whole = new Body();
    // Not every provider sends a content type.
    let first = "";
    return {
      add(bytes): void {
        const piece = text.decode(bytes, { stream: true });
        first ||= piece.trimStart().slice(0, 1);
        if (/[{[]/.test(first)) whole.add(bytes);
        else events.feed(piece);
      },
      end: (): void => {
        if (!/[{[]/.test(first)) events.feed("\n\n");
        for (const message of [parseJson(whole.bytes())].flat()) this.take(message);
        this.end({ isWhole: /[{[]/.test(first) });
      },
    };
  }

  /** The provider has sent all that it will. With `isWhole`, it has also said so. */
  end({ isWhole = false } = {}): void {
    if (isWhole) this.#usage.state = "stopped";
    this.#note({ cut_off: this.#usage.state === "answering" });
    this.#tellReply();
  }

  /** The connection broke, at either end. */
  broke(): void {
    this.#note({});
    this.#tellReply();
  }

  #keepError({ headers, body }: NonNullable<CallReply["error"]>): void {
    if (this.#telling) this.#telling.error = { headers, body: body.slice(0, LONGEST_ERROR) };
  }

  #tellReply(): void {
    if (!this.#telling) return;
    const { reply: { text, tools }, error, tell } = this.#telling;
    this.#telling = undefined;
    tell({ type: "meter.reply", call: this.#call, text, tools, error });
  }

  #note(change: Partial<MeteredCall>): void {
    const line = JSON.stringify(Object.assign(this.#call, change));
    if (line !== this.#recorded) this.record(this.#call);
    this.#recorded = line;
    if (!this.#call.cut_off) this.#tellReply();
  }
}
