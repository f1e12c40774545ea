import { hashValue } from "../system/hash.ts";
import type { Tokens } from "../system/tokens.ts";
import {
  type Action,
  answerAsText,
  type Dialect,
  eventStream,
  type ModelReply,
  type ModelRequest,
  uniqueId,
} from "./dialect.ts";
import { JSON_ONLY } from "./json_answer.ts";

type Block = { type: "text"; text: string } | {
  type: "tool_use";
  id: string;
  name: string;
  input: unknown;
};
export type ToolCall = [name: string, input: unknown];

type Content = string | { text?: string; content?: Content }[];

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  413: "request_too_large",
  429: "rate_limit_error",
};

function textOf(content: Content | undefined): string {
  if (typeof content === "string") return content;
  return (content ?? []).map((block) => block.text ?? textOf(block.content)).join("\n");
}

function usageOf(tokens: Tokens): Record<string, unknown> {
  return {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_input_tokens: tokens.cache_read,
    cache_creation_input_tokens: tokens.cache_write + tokens.cache_write_1h,
    cache_creation: {
      ephemeral_5m_input_tokens: tokens.cache_write,
      ephemeral_1h_input_tokens: tokens.cache_write_1h,
    },
  };
}

function blockEvents(block: Block, index: number): object[] {
  const [empty, delta] = block.type === "text"
    ? [{ ...block, text: "" }, { type: "text_delta", text: block.text }]
    : [{ ...block, input: {} }, {
      type: "input_json_delta",
      partial_json: JSON.stringify(block.input),
    }];
  return [
    { type: "content_block_start", index, content_block: empty },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}

/** A reply in the Messages API, with each action spelled by `toolFor`. */
export function encodeMessage(
  reply: ModelReply & { tokens: Tokens },
  request: ModelRequest,
  toolFor: (action: Action) => ToolCall,
): Response {
  if (reply.error) {
    const { status, message, fields, headers } = reply.error;
    const error = { type: ERROR_TYPES[status] ?? "api_error", message, ...fields };
    return Response.json({ type: "error", error }, { status, headers });
  }
  const calls = (reply.actions ?? []).map(toolFor);
  const content: Block[] = [
    ...(reply.text ? [{ type: "text" as const, text: reply.text }] : []),
    ...calls.map(([name, input]): Block => ({
      type: "tool_use",
      id: uniqueId("toolu"),
      name,
      input,
    })),
  ];
  const stop = {
    stop_reason: reply.stop ?? (calls.length ? "tool_use" : "end_turn"),
    stop_sequence: null,
    stop_details: reply.category ? { type: "refusal", category: reply.category } : null,
  };
  const usage = usageOf(reply.tokens);
  const model = reply.answeredBy ?? request.model;
  const message = { id: uniqueId("msg"), type: "message", role: "assistant", model };
  if (!JSON.parse(request.body).stream) {
    return Response.json({ ...message, content, ...stop, usage });
  }
  // As in the real API, output is counted only at the end of the stream.
  const start = {
    ...message,
    content: [],
    stop_reason: null,
    usage: { ...usage, output_tokens: 1 },
  };
  return eventStream([
    { type: "message_start", message: start },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: stop, usage: { output_tokens: reply.tokens.output } },
    { type: "message_stop" },
  ]);
}

/** What a request to the Messages API says; null for any other request. */
export function decodeMessages(
  request: Request,
  body: string,
): (Omit<ModelRequest, "session" | "subagent" | "forPo"> & { tools: string[] }) | null {
  if (request.method !== "POST" || !new URL(request.url).pathname.endsWith("/v1/messages")) {
    return null;
  }
  const sent: {
    model: string;
    tools?: { name: string }[];
    messages: { role: string; content: Content }[];
  } = JSON
    .parse(body);
  const fromUser = sent.messages.filter((message) => message.role === "user");
  return {
    model: sent.model,
    tools: sent.tools?.map((tool) => tool.name) ?? [],
    first: textOf(fromUser[0]?.content),
    last: textOf(fromUser.at(-1)?.content),
    body,
    headers: request.headers,
  };
}

type Identity = Pick<ModelRequest, "session" | "subagent">;

/**
 * For a CLI that speaks the Messages API, and whose PO answers in text. Unless `identify` says
 * otherwise, a conversation is known by its first message, and none is a subagent's.
 */
export function messagesDialect(
  toolFor: (action: Action, request: ModelRequest) => ToolCall,
  identify: (headers: Headers, opening: string) => Partial<Identity> = () => ({}),
): Dialect {
  return {
    decode(request, body): ModelRequest | null {
      const sent = decodeMessages(request, body);
      if (sent === null) return null;
      const opening = hashValue(sent.first);
      const identity = { session: opening, subagent: null, ...identify(request.headers, opening) };
      return { ...sent, ...identity, forPo: sent.first.includes(JSON_ONLY) };
    },
    encode: (reply, request) =>
      encodeMessage(answerAsText(reply), request, (action) => toolFor(action, request)),
  };
}
