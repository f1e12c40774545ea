import type { Dialect, ModelReply, ModelRequest } from "../../agents/dialect.ts";
import { type Tokens, tokens } from "../../system/tokens.ts";
import { messageOf } from "../../system/errors.ts";

export type Script = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface Exchange {
  request: ModelRequest;
  reply: ModelReply & { tokens: Tokens };
}

export interface ModelServer extends AsyncDisposable {
  url: string;
  /** Every call that was answered, in order. */
  exchanges: Exchange[];
}

/**
 * Made-up counts that grow with the conversation, so that a rehearsal's ledger has something to
 * show.
 */
function plausibleTokens(request: ModelRequest, reply: ModelReply): Partial<Tokens> {
  return {
    input: 10,
    output: Math.ceil(JSON.stringify(reply).length / 4),
    cache_read: Math.min(100_000, Math.ceil(request.body.length / 4)),
    cache_write: Math.min(20_000, Math.ceil(request.last.length / 4)),
  };
}

/** A scripted model on loopback. */
export async function startModelServer(dialect: Dialect, script: Script): Promise<ModelServer> {
  const exchanges: Exchange[] = [];
  const answer = async (http: Request): Promise<Response> => {
    const request = dialect.decode(http, await http.text());
    if (request === null) return new Response("not scripted", { status: 404 });
    const scripted = await script(request);
    const counts = scripted.error ? {} : scripted.tokens ?? plausibleTokens(request, scripted);
    const reply = { ...scripted, tokens: tokens(counts) };
    exchanges.push({ request, reply });
    return dialect.encode(reply, request);
  };
  const stop = new AbortController();
  const port = await new Promise<number>((resolve) => {
    Deno.serve({
      hostname: "127.0.0.1",
      port: 0,
      signal: stop.signal,
      onListen: (address) => resolve(address.port),
      onError: (error) => new Response(`the script failed: ${messageOf(error)}`, { status: 400 }),
    }, answer).unref();
  });
  return {
    url: `http://127.0.0.1:${port}`,
    exchanges,
    [Symbol.asyncDispose]: () => Promise.resolve(stop.abort()),
  };
}
