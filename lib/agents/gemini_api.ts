// deno-lint-ignore-file no-explicit-any

import { promptTokens, type Tokens, totalTokens } from "../system/tokens.ts";
import { type Action, type ModelReply, type ModelRequest, uniqueId } from "./dialect.ts";
import type { ToolCall } from "./messages_api.ts";

function textOf(part: any): string {
  const response = part.functionResponse?.response;
  return part.text ?? String(response?.output ?? response?.error ?? "");
}

/** What a request to the Gemini API says; null for any other request. */
export function decodeContents(
  request: Request,
  body: string,
): (Omit<ModelRequest, "session" | "subagent" | "forPo"> & { tools: string[] }) | null {
  const [, model] =
    /\/models\/([^/]+):streamGenerateContent$/.exec(new URL(request.url).pathname) ?? [];
  if (!model) return null;
  const { contents, tools = [] } = JSON.parse(body);
  const [first, last] = [contents[0], contents.at(-1)].map(({ parts }) =>
    parts.map(textOf).join("\n")
  );
  const names = tools.flatMap((tool: any) => tool.functionDeclarations ?? []).map(({ name }: any) =>
    name
  );
  return { model, tools: names, first, last, body, headers: request.headers };
}

/** A reply in the Gemini API, with each action spelled by `toolFor`. It bills no cache write. */
export function encodeContent(
  reply: ModelReply & { tokens: Tokens },
  request: ModelRequest,
  toolFor: (action: Action) => ToolCall,
): Response {
  const { error, text, actions = [], tokens, stop } = reply;
  if (error) {
    const { status, message, fields, headers } = error;
    return Response.json({ error: { code: status, message, ...fields } }, { status, headers });
  }
  const calls = actions.map(toolFor).map(([name, args]) => ({
    functionCall: { id: uniqueId("call"), name, args },
  }));
  const finishReason = stop ? { refusal: "SAFETY", max_tokens: "MAX_TOKENS" }[stop] : "STOP";
  const answer = {
    candidates: [{
      content: { role: "model", parts: [...text ? [{ text }] : [], ...calls] },
      finishReason,
    }],
    modelVersion: reply.answeredBy ?? request.model,
    usageMetadata: {
      promptTokenCount: promptTokens(tokens),
      cachedContentTokenCount: tokens.cache_read,
      candidatesTokenCount: tokens.output,
      totalTokenCount: totalTokens(tokens),
    },
  };
  return new Response(`data: ${JSON.stringify(answer)}\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
}
