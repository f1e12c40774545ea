import zlib from "node:zlib";
import { codexDialect } from "../../lib/agents/codex/dialect.ts";
import { answerAsText, eventStream, patchWriting, uniqueId } from "../../lib/agents/dialect.ts";
import { asEveryHost } from "./https.ts";

export interface Received {
  method: string;
  /** The host and the path. */
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** With a plan, Codex first asks where its workspace is. */
const WORKSPACES = {
  accounts: [{
    id: "account",
    workspace_backend_origin: "https://chatgpt.com",
    account_routing_override: "NO_CONSTRAINT",
  }],
};

/** With a plan, Copilot first asks where its API is, and which models that has. */
const ABOUT_COPILOT = {
  "/copilot_internal/user": {
    login: "someone",
    chat_enabled: true,
    copilot_plan: "business",
    endpoints: { api: "https://api.business.githubcopilot.com" },
  },
  "/models": {
    data: [{
      id: "claude-sonnet-5.5",
      name: "Claude Sonnet 5.5",
      model_picker_enabled: true,
      policy: { state: "enabled" },
      supported_endpoints: ["/v1/messages"],
      capabilities: {
        family: "claude-sonnet-5.5",
        type: "chat",
        limits: { max_prompt_tokens: 200_000, max_output_tokens: 32_000 },
        supports: { tool_calls: true, streaming: true },
      },
    }],
  },
};

const UNPACK = { zstd: zlib.zstdDecompressSync, gzip: zlib.gunzipSync };

/** OpenAI's WebSocket: each message is a request that adds to the one before it. */
function serveSocket(socket: WebSocket, ask: (body: string) => Promise<Response>) {
  let history = [];
  socket.onmessage = async ({ data }) => {
    const sent = JSON.parse(data);
    history = [...sent.previous_response_id ? history : [], ...sent.input];
    if (sent.generate === false) {
      const usage = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };
      return socket.send(
        JSON.stringify({ type: "response.completed", response: { id: "resp_warm", usage } }),
      );
    }
    const reply = await ask(JSON.stringify({ ...sent, input: history }));
    for (const [, event] of (await reply.text()).matchAll(/^data: (.*)$/gm)) socket.send(event);
  };
}

/** Serves a scripted model as its real provider would be reached, and notes each request. */
export async function asProvider(model: { url: string }, { webSockets = true } = {}) {
  const received: Received[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { method, url } = request;
    const headers = Object.fromEntries(request.headers);
    const { "content-encoding": encoding, "content-length": _length, upgrade, ...rest } = headers;
    const { host, pathname } = new URL(url);
    const note = (body) => received.push({ method, url: host + pathname, headers, body });
    const ask = (body: string) => {
      note(body);
      const { connection: _connection, ...passed } = rest;
      return fetch(model.url + pathname, { method: "POST", headers: passed, body });
    };
    if (upgrade && webSockets) {
      const { socket, response } = Deno.upgradeWebSocket(request);
      serveSocket(socket, ask);
      return response;
    }
    if (method !== "POST") {
      note("");
      if (pathname.endsWith("/accounts/check")) return Response.json(WORKSPACES);
      if (pathname in ABOUT_COPILOT) return Response.json(ABOUT_COPILOT[pathname]);
      return new Response("", { status: upgrade ? 426 : 404 });
    }
    const bytes = Buffer.from(await request.arrayBuffer());
    return await ask(String(UNPACK[encoding]?.(bytes) ?? bytes));
  });
  server.unref();
  const proxy = await asEveryHost({ url: `http://127.0.0.1:${server.addr.port}` });
  return {
    received,
    env: proxy.env,
    [Symbol.dispose]() {
      proxy[Symbol.dispose]();
      server.shutdown();
    },
  };
}

function outputEvents(item, output_index) {
  const [{ text } = {}] = item.content ?? [];
  const delta = { type: "response.output_text.delta", item_id: item.id, delta: text };
  return [
    { type: "response.output_item.added", output_index, item },
    ...text ? [delta] : [],
    { type: "response.output_item.done", output_index, item },
  ];
}

/** The Responses API with OpenCode's tools, of which it knows the shell and the patch. */
export const opencodeOnOpenAi = {
  decode: codexDialect.decode,
  encode(reply, { model }) {
    const { text, actions = [], tokens } = answerAsText(reply);
    const calls = actions.map((action) => ({
      type: "function_call",
      status: "completed",
      call_id: uniqueId("call"),
      name: action.do === "shell" ? "bash" : "apply_patch",
      arguments: JSON.stringify(
        action.do === "shell"
          ? { command: action.command }
          : { patchText: patchWriting(action.path, action.content) },
      ),
    }));
    const said = text ? [{ type: "message", content: [{ type: "output_text", text }] }] : [];
    const usage = {
      input_tokens: tokens.input + tokens.cache_read + tokens.cache_write,
      input_tokens_details: { cached_tokens: tokens.cache_read },
      output_tokens: tokens.output,
    };
    const response = { id: uniqueId("resp"), created_at: 1, model };
    return eventStream([
      { type: "response.created", response },
      ...[...said, ...calls].map((item) => ({ id: uniqueId("item"), ...item })).flatMap(
        outputEvents,
      ),
      { type: "response.completed", response: { ...response, usage } },
    ]);
  },
};
