// Passes a model's traffic on with the real key in it, and records each call.
import { Buffer } from "node:buffer";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { CallPart } from "../call_part.ts";
import type { MeteredCall } from "../metered_call.ts";
import { Call, isCall } from "./call.ts";
import { Body, type Decode, decoder, decodeWhole, type Json, parseJson } from "./decoding.ts";
import type { Keys } from "./keys.ts";
import type { Upstream } from "./upstream.ts";
import { webAccessIn } from "./web_access.ts";

const FOR_THE_PROXY = /^proxy-(connection|authorization)$/i;
const OF_THE_BYTES = /^(content-(length|encoding)|transfer-encoding)$/i;
const OF_A_LIMIT = /retry-after|ratelimit/;
const READABLE_TYPE = /^$|json|^text\//i;

export type Header = [name: string, value: string];

export function headersOf({ rawHeaders }: IncomingMessage): Header[] {
  return rawHeaders.flatMap((name, at): Header[] => at % 2 ? [] : [[name, rawHeaders[at + 1]]]);
}

/** The status is not 403, which a CLI would take for a refused login. */
function refuse(response: ServerResponse, feature: string): void {
  const message = `The network is sealed, so the model may not use the web (${feature}).`;
  response.writeHead(400, { "content-type": "application/json" })
    .end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}

/** Gives each chunk on as soon as the call has read it. What cannot be read passes all the same. */
async function* readAlong(reply: IncomingMessage, call: Call): AsyncGenerator<Uint8Array> {
  const reader = call.reader();
  let decode: Decode | undefined;
  let isReadable = READABLE_TYPE.test(reply.headers["content-type"] ?? "");
  if (!isReadable) call.unreadable();
  const attempt = async (step: () => void | Promise<void>): Promise<void> => {
    try {
      if (isReadable) await step();
    } catch {
      isReadable = false;
      call.unreadable();
    }
  };
  for await (const chunk of reply) {
    await attempt(async () => {
      decode ??= decoder(reply.headers["content-encoding"], reader.add);
      await decode(chunk);
      // With the last byte, the client may end, and its turn with it.
      if (reply.complete && reply.readableLength === 0) reader.end();
    });
    yield chunk;
  }
  await attempt(reader.end);
}

export class Meter {
  /** Gets what each call says, once someone reads along. */
  tell: ((part: CallPart) => void) | null = null;

  constructor(
    private upstream: Upstream,
    private keys: Keys,
    private options: { sealed: boolean; record(call: MeteredCall): void },
  ) {}

  async serve(url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await Body.of(request);
    const sent = parseJson(await decodeWhole(body, request.headers["content-encoding"]) ?? "");
    const feature = this.refusal(url, sent);
    if (feature) return refuse(response, feature);
    if (this.options.sealed && this.keys.isOffLimits(url)) return refuse(response, url.host);
    if (response.destroyed) return;
    const call = request.method === "POST" && isCall(url, sent) ? this.startCall(url, sent) : null;
    const outgoing = this.forward(url, request);
    response.on("close", () => response.writableFinished || outgoing.destroy());
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      let wasSent = false;
      outgoing.on("finish", () => {
        wasSent = true;
      });
      outgoing.on("response", resolve).on("error", (error) => {
        if (wasSent) call?.broke();
        else call?.failed(null, { headers: {}, body: error.message });
        if (!response.destroyed) this.upstream.reportDown(url.host, error.message);
        reject(error);
      });
      outgoing.end(body);
    });
    await this.passBack(reply, response, { call, isPost: request.method === "POST" });
  }

  /** Records a request that must not go out, and gives what it asked for. Null if it may. */
  refusal(url: URL, sent: Json): string | null {
    const refused = this.options.sealed ? webAccessIn(url, sent) : null;
    if (refused) new Call(url, sent, this.options.record).costNothing({ refused });
    return refused;
  }

  startCall(url: URL, sent: Json): Call {
    const call = new Call(url, sent, this.options.record);
    call.start();
    if (this.tell) call.tellContent(sent, this.tell);
    return call;
  }

  /** Begins the same request to the provider. */
  forward(url: URL, request: IncomingMessage): ClientRequest {
    const headers: Record<string, string | string[]> = {};
    for (const [field, value] of headersOf(request)) {
      if (FOR_THE_PROXY.test(field)) continue;
      // A CDN routes by this header, and could be made to take the key to another of its sites.
      const sent = /^host$/i.test(field) ? url.host : this.keys.putIn(value, { field, url });
      headers[field] = Object.hasOwn(headers, field) ? [headers[field], sent].flat() : sent;
    }
    const target = new URL(url);
    target.search = url.search.replace(/([^?&=]+)=([^&]*)/g, (pair, field, value) => {
      const swapped = this.keys.putIn(value, { field, url });
      return swapped === value ? pair : `${field}=${encodeURIComponent(swapped)}`;
    });
    return this.upstream.request(target, request.method!, headers);
  }

  /** The reply's headers, less any key that they quote. */
  headersBack(reply: IncomingMessage): Header[] {
    return headersOf(reply).map(([name, value]) => [name, this.keys.takeOut(value)]);
  }

  async passBack(
    reply: IncomingMessage,
    response: ServerResponse,
    { call, isPost }: { call: Call | null; isPost: boolean },
  ): Promise<void> {
    const { statusCode: status = 0, statusMessage, headers } = reply;
    const hasFailed = status >= 300;
    call?.answered(status);
    response.sendDate = false;
    // No model is told the key. But an error may quote it, and so may a gateway's page about it.
    const mayQuoteKey = hasFailed || (!isPost && /json|html|plain/.test(headers["content-type"]!));
    if (mayQuoteKey) return await this.#passWithoutKeys(reply, response, call);
    response.writeHead(status, statusMessage, this.headersBack(reply).flat()).flushHeaders();
    await pipeline(call ? readAlong(reply, call) : reply, response).finally(() => call?.broke());
  }

  async #passWithoutKeys(
    reply: IncomingMessage,
    response: ServerResponse,
    failed: Call | null,
  ): Promise<void> {
    const bytes = await Body.of(reply).catch((error) => {
      failed?.costNothing();
      throw error;
    });
    const text = (await decodeWhole(bytes, reply.headers["content-encoding"]))?.toString() ?? "";
    const clean = this.keys.takeOut(text);
    const headers = this.headersBack(reply)
      .filter(([name]) => clean === text || !OF_THE_BYTES.test(name));
    const ofLimits = headers.map(([name, value]) => [name.toLowerCase(), value])
      .filter(([name]) => OF_A_LIMIT.test(name));
    failed?.failed(reply.statusCode!, { headers: Object.fromEntries(ofLimits), body: clean });
    response.writeHead(reply.statusCode!, reply.statusMessage, headers.flat())
      .end(clean === text ? bytes : Buffer.from(clean));
  }
}
