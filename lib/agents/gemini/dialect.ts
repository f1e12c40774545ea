// deno-lint-ignore-file no-explicit-any

import { hashValue } from "../../system/hash.ts";
import { promptTokens, type Tokens, totalTokens } from "../../system/tokens.ts";
import {
  type Action,
  answerAsText,
  type Dialect,
  type ModelReply,
  type ModelRequest,
  uniqueId,
} from "../dialect.ts";
import { JSON_ONLY } from "../json_answer.ts";
import type { ToolCall } from "../messages_api.ts";

function textOf(part: any): string {
  const response = part.functionResponse?.response;
  return part.text ?? String(response?.output ?? response?.error ?? "");
}

/** What a request to the Gemini API says; null for any other request. */
function decodeContents(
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

/** A reply in the Gemini API. It bills no cache write. */
function encodeContent(
  reply: ModelReply & { tokens: Tokens },
  request: ModelRequest,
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

/** Rehearsals are written with Claude Code's names for the built-in subagents. */
const ROLES: Record<string, string> = { "general-purpose": "generalist", "Explore": "generalist" };

function toolFor(action: Action): ToolCall {
  switch (action.do) {
    case "read":
      return ["read_file", { file_path: action.path }];
    case "write":
      return ["write_file", { file_path: action.path, content: action.content }];
    case "shell":
      return ["run_shell_command", { command: action.command, is_background: action.background }];
    case "skill":
      return ["activate_skill", { name: action.name.replace(/^.*:/, "") }];
    case "mcp":
      return [`mcp_${action.server}_${action.tool}`, action.input];
    case "subagent":
      return ["invoke_agent", {
        agent_name: ROLES[action.role ?? "general-purpose"] ?? action.role,
        prompt: action.prompt,
      }];
    case "answer":
      return ["complete_task", { result: action.value }];
  }
}

export const geminiDialect: Dialect = {
  decode(request, body): ModelRequest | null {
    const sent = decodeContents(request, body);
    if (sent === null) return null;
    // It names no session. Its first message holds the work copy's path, and ends with the prompt.
    const [context, first = context] = sent.first.split(/<\/session_context>\n/);
    const session = hashValue([/temporary directory is: .*/.exec(context)?.[0], first]);
    const subagent = sent.tools.includes("complete_task") ? session : null;
    return { ...sent, first, session, subagent, forPo: first.includes(JSON_ONLY) };
  },
  encode(reply, request): Response {
    if (!request.subagent || reply.actions?.length) {
      return encodeContent(answerAsText(reply), request);
    }
    // A subagent ends with a tool, which for the built-in ones takes an object.
    const value = request.body.includes('"required":["response"]')
      ? { response: reply.text }
      : reply.text;
    return encodeContent({ ...reply, actions: [{ do: "answer", value }] }, request);
  },
};
