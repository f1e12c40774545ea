// What a request and its reply say, in the dialects of Anthropic, OpenAI and Gemini.
import { createHash } from "node:crypto";
import type { CallRequest, ToolRequest, ToolResult } from "../call_part.ts";
import { type Json, parseJson } from "./decoding.ts";

/** CLIs cut a tool's output shorter than this. */
const LONGEST_RESULT = 200_000;

function listOf(value: Json): Json[] {
  return [value ?? []].flat().filter(Boolean);
}

/** Only the words: a client moves its marks for the cache from call to call. */
function textOf(value: Json): string {
  return listOf(value)
    .map((part) =>
      typeof part === "string" ? part : part.text ?? textOf(part.parts ?? part.content)
    )
    .join("\n");
}

function hashOf(value: Json): string {
  return createHash("sha256").update(textOf(value)).digest("hex").slice(0, 12);
}

function resultsIn(item: Json): ToolResult[] {
  if (item.functionResponse) {
    const { id, name, response } = item.functionResponse;
    const said = response?.error ?? response?.output ?? response;
    const text = typeof said === "string" ? said : JSON.stringify(said) ?? "";
    return [{ id, name, text, isError: Boolean(response?.error) }];
  }
  const id = item.tool_use_id ?? item.tool_call_id ?? item.call_id;
  if (id) return [{ id, text: textOf(item.content ?? item.output), isError: !!item.is_error }];
  return listOf(item.parts ?? item.content).flatMap(resultsIn);
}

function isFromModel({ role, type }: Json): boolean {
  return ["assistant", "model"].includes(role) || /_call$/.test(type);
}

export function readRequest(request: Json): Omit<CallRequest, "type" | "id" | "asked"> {
  const sent = request?.request ?? request ?? {};
  const messages = listOf(sent.messages ?? sent.contents ?? sent.input);
  const opening = Math.max(0, messages.findIndex(({ role }) => role === "user"));
  const results = messages.slice(messages.findLastIndex(isFromModel) + 1).flatMap(resultsIn);
  const tools = listOf(sent.tools).flatMap((tool) => tool.functionDeclarations ?? tool);
  const system = sent.system ?? sent.systemInstruction ?? sent.instructions;
  return {
    system: hashOf(system ?? messages.slice(0, opening)),
    opening: hashOf(messages[opening]),
    offered: tools.flatMap((tool) => (tool.function ?? tool.custom ?? tool).name ?? []),
    results: results.map((result) => ({ ...result, text: result.text.slice(-LONGEST_RESULT) })),
  };
}

/** Puts a reply's text and tool calls together, message by message. */
export class ReplyReader {
  text = "";
  /** By their place in the reply. A stream gives the input as pieces of JSON. */
  #tools = new Map<unknown, ToolRequest & { pieces: string }>();

  get tools(): ToolRequest[] {
    return [...this.#tools.values()].map(({ pieces, ...tool }) =>
      pieces === "" ? tool : { ...tool, input: parseJson(pieces) ?? pieces }
    );
  }

  take(message: Json): void {
    const { type, index, content_block, delta, item } = message ?? {};
    const { content, output, choices, candidates } = message?.response ?? message ?? {};
    if (type === "message") listOf(content).forEach((block, at) => this.#takeBlock(block, at));
    if (type === "content_block_start") this.#takeBlock(content_block, index);
    if (type === "content_block_delta") this.#takeBlock(delta, index);
    // The last event of a Responses stream repeats its items.
    for (const one of listOf(type === undefined ? output : [])) this.#takeItem(one);
    if (type === "response.output_item.done") this.#takeItem(item);
    if (choices?.[0]) this.#takeChat(choices[0].delta ?? choices[0].message ?? {});
    for (
      const { text = "", thought, functionCall: call } of listOf(candidates?.[0]?.content?.parts)
    ) {
      if (!thought) this.text += text;
      if (call) this.#addTool(this.#tools.size, { ...call, input: call.args });
    }
  }

  #addTool(place: unknown, part: Partial<ToolRequest>, piece = ""): void {
    const { id, name = "", input = {} } = part;
    const tool = this.#tools.get(place) ?? { id, name, input, pieces: "" };
    tool.pieces += piece;
    this.#tools.set(place, tool);
  }

  #takeBlock(block: Json, place: number): void {
    this.text += block.text ?? "";
    if (block.type === "tool_use" || this.#tools.has(place)) {
      this.#addTool(place, block, block.partial_json);
    }
  }

  #takeItem({ type, call_id: id, name, arguments: json, input, content }: Json): void {
    if (type === "message") this.text += textOf(content);
    if (id && name) this.#addTool(id, { id, name, input }, json);
  }

  #takeChat({ content, tool_calls }: Json): void {
    this.text += textOf(content);
    for (const { index, id, function: call, custom } of listOf(tool_calls)) {
      const { name, arguments: json, input } = call ?? custom ?? {};
      this.#addTool(index ?? id, { id, name }, json ?? input ?? "");
    }
  }
}
