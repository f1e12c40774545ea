// deno-lint-ignore-file no-explicit-any
import { shellQuote } from "../../system/text.ts";
import type { Tokens } from "../../system/tokens.ts";
import {
  type Action,
  answerAsText,
  type Dialect,
  eventStream,
  type ModelReply,
  type ModelRequest,
  patchWriting,
  uniqueId,
} from "../dialect.ts";
import { JSON_ONLY } from "../json_answer.ts";

/** The most that Codex lets a command run before it hands back a session to poll. */
const LONGEST_WAIT_MS = 30_000;

function textOf(item: any): string {
  const content = item?.content ?? item?.output ?? "";
  return typeof content === "string"
    ? content
    : content.map((part: any) => part.text ?? part.encrypted_content).join("\n");
}

function functionCall(name: string, input: unknown, namespace?: string): object {
  return {
    type: "function_call",
    call_id: uniqueId("call"),
    name,
    namespace,
    arguments: JSON.stringify(input),
  };
}

function customCall(name: string, input: string): object {
  return { type: "custom_tool_call", call_id: uniqueId("call"), name, input };
}

/** Newer models reach the shell and the patch tool only through a script. */
function workspaceCall(name: string, input: unknown, { body }: ModelRequest): object {
  if (!body.includes('"name":"exec"')) {
    return typeof input === "string" ? customCall(name, input) : functionCall(name, input);
  }
  const script = `text(await tools.${name}(${JSON.stringify(input)}))`;
  return customCall("exec", `// @exec: {"yield_time_ms": ${2 * LONGEST_WAIT_MS}}\n${script}`);
}

function mcpCall({ server, tool, input }: Action & { do: "mcp" }, request: ModelRequest): object {
  return request.body.includes('"name":"exec"')
    ? workspaceCall(`mcp__${server}__${tool}`, input, request)
    : functionCall(tool, input, `mcp__${server}`);
}

function subagentCalls(action: Action & { do: "subagent" }, { body }: ModelRequest): object[] {
  const earlier = [...body.matchAll(/\\"task_name\\":\\"(\w+)/g)].map(([, name]) => name);
  const role = (action.role ?? "default").toLowerCase().replace(/\W/g, "_");
  const name = earlier.includes(role) ? `${role}_${earlier.length + 1}` : role;
  const start: [string, object] = action.resume
    ? ["followup_task", { target: earlier.at(-1), message: action.prompt }]
    : ["spawn_agent", {
      task_name: name,
      message: action.prompt,
      model: action.model,
      fork_turns: action.model && "none",
    }];
  const wait: [string, object][] = action.background
    ? []
    : [["wait_agent", { timeout_ms: 600_000 }]];
  return [start, ...wait].map(([tool, input]) => functionCall(tool, input, "collaboration"));
}

function itemsFor(action: Action, request: ModelRequest): object[] {
  const shell = (
    cmd: string,
  ): object[] => [workspaceCall("exec_command", { cmd, yield_time_ms: LONGEST_WAIT_MS }, request)];
  switch (action.do) {
    case "read":
      return shell(`cat ${shellQuote(action.path)}`);
    case "write":
      return [workspaceCall("apply_patch", patchWriting(action.path, action.content), request)];
    case "shell":
      return shell(action.command);
    case "skill":
      return shell(`cat .agents/skills/${action.name.replace(/^.*:/, "")}/SKILL.md`);
    case "mcp":
      return [mcpCall(action, request)];
    case "subagent":
      return subagentCalls(action, request);
    case "answer":
      throw new Error("Codex has no tool for an answer");
  }
}

function usageOf({ input, output, cache_read, cache_write, cache_write_1h }: Tokens): object {
  const written = cache_write + cache_write_1h;
  const prompt = input + cache_read + written;
  return {
    input_tokens: prompt,
    input_tokens_details: { cached_tokens: cache_read, cache_write_tokens: written },
    output_tokens: output,
    total_tokens: prompt + output,
  };
}

function errorResponse(
  { status, message, fields, headers }: NonNullable<ModelReply["error"]>,
): Response {
  const error = { message, ...fields };
  if (status !== 200) return Response.json({ error }, { status, headers });
  return eventStream([{ type: "response.failed", response: { id: uniqueId("resp"), error } }]);
}

/** The Responses API. */
export const codexDialect: Dialect = {
  decode(request: Request, body: string): ModelRequest | null {
    const { method, url, headers } = request;
    if (method !== "POST" || !new URL(url).pathname.endsWith("/responses")) return null;
    const { model, input } = JSON.parse(body);
    const heard = input.filter((item: any) =>
      item.role === "user" || /_output$|^agent_message$/.test(item.type)
    )
      .map(textOf).filter((text: string) => !/^(<environment_context>|# AGENTS\.md)/.test(text));
    const subagent = headers.has("x-openai-subagent") ? headers.get("thread-id") : null;
    const [first = "", last = ""] = [heard[0], heard.at(-1)];
    const session = headers.get("session-id") ?? "";
    return {
      session,
      subagent,
      model,
      forPo: first.includes(JSON_ONLY),
      first,
      last,
      body,
      headers,
    };
  },
  encode(scripted, request): Response {
    const { error, stop, answeredBy, text, actions = [], tokens } = answerAsText(scripted);
    if (error) return errorResponse(error);
    const said = text
      ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }]
      : [];
    const items = [...said, ...actions.flatMap((action) => itemsFor(action, request))];
    const id = uniqueId("resp");
    const details = stop && { reason: stop === "refusal" ? "content_filter" : "max_output_tokens" };
    const response = { id, usage: usageOf(tokens), incomplete_details: details };
    const stream = eventStream([
      { type: "response.created", response: { id } },
      ...items.map((item) => ({
        type: "response.output_item.done",
        item: { id: uniqueId("item"), ...item },
      })),
      { type: stop ? "response.incomplete" : "response.completed", response },
    ]);
    if (answeredBy) stream.headers.set("openai-model", answeredBy);
    return stream;
  },
};
