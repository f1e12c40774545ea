// One turn over the Agent Client Protocol. The protocol starts, resumes and cancels it, and says
// how each tool ended. The meter says the rest, so its lines join the stream.
import type * as acp from "@agentclientprotocol/sdk";
import type { McpServer } from "../../bench/mcp_schema.ts";
import type { CallPart } from "../../sandbox/proxy/call_part.ts";
import type { Environment } from "../../system/environment.ts";
import { sleep } from "../../system/interrupt.ts";
import { parseLine } from "../../system/lines.ts";
import type { Channel } from "../agent.ts";
import { REPLAYED } from "../as_text.ts";

/** An agent may make calls of its own right after its answer, such as for a title. */
const QUIET_SECONDS = 0.2;

export interface PromptRequest {
  cwd: string;
  prompt: string;
  resume: string | null;
  servers: [name: string, server: McpServer][];
  /** By category. */
  options: Record<string, string>;
  isPo: boolean;
  forgetsOnCancel?: boolean;
}

/** The lines that the client adds to the stream. */
export type ClientLine =
  | { type: "acp.session"; id: string }
  | { type: "acp.tool"; tool: acp.ToolCallUpdate }
  /** `said` is the agent's text, in the pieces that its tools cut it into. */
  | { type: "acp.answer"; stop: acp.StopReason; said: string[] }
  | { type: "acp.error"; code?: number; text: string }
  | { type: "acp.fault"; cause: string };

function namedValues(values: Environment = {}): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

function acpServer([name, server]: [string, McpServer]): acp.McpServer {
  const { command = "", args = [], url } = server;
  if (!url) return { name, command, args, env: namedValues(server.env) };
  return {
    name,
    url,
    type: server.type === "sse" ? "sse" : "http",
    headers: namedValues(server.headers),
  };
}

/** The SDK prints a line that it does not expect, so it gets only what we have a use for. */
function isForClient(message: { jsonrpc?: string; id?: unknown; params?: unknown }): boolean {
  const kind = Object(message?.params).update?.sessionUpdate;
  const isUpdate = ["tool_call", "tool_call_update", "agent_message_chunk"].includes(kind);
  return message?.jsonrpc !== undefined && (message.id !== undefined || isUpdate);
}

function streamOf({ lines, send }: Channel): acp.Stream {
  return {
    writable: new WritableStream({ write: (message) => send(JSON.stringify(message)) }),
    readable: lines.pipeThrough(
      new TransformStream({
        transform(line, messages): void {
          const message = parseLine(line);
          if (isForClient(message)) messages.enqueue(message);
        },
      }),
    ),
  };
}

class Prompt {
  #session: string | undefined;
  #tools = new Map<string, acp.ToolCallUpdate>();
  #said = [""];
  /** Until the model is called, the agent only repeats the session that it has loaded. */
  #hasCalled = false;
  #openCalls = new Set<number>();
  #recorded = Promise.resolve();

  constructor(private channel: Channel, private request: PromptRequest) {}

  onCall(part: CallPart): void {
    if (part.type === "meter.reply" && !this.#openCalls.delete(part.call.id)) return;
    if (part.type === "meter.request") this.#openCalls.add(part.id);
    this.#hasCalled = true;
    this.channel.record(part);
  }

  onUpdate({ update }: acp.SessionNotification): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.#said[this.#said.length - 1] += update.content.text;
    }
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;
    const tool = this.#merge(update);
    if (this.#said.at(-1)) this.#said.push("");
    if (tool.status !== "completed" && tool.status !== "failed") return;
    this.#tools.delete(tool.toolCallId);
    this.#record(() => this.#hasCalled ? { type: "acp.tool", tool } : null);
  }

  /** The sandbox confines a worker, and a refusal would end the turn on some agents. */
  onPermission({ options, toolCall }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    this.#merge(toolCall);
    const wanted = this.request.isPo ? "reject" : "allow";
    const [option] = [`${wanted}_once`, `${wanted}_always`]
      .flatMap((kind) => options.filter((option) => option.kind === kind));
    if (!option || this.channel.signal.aborted) return { outcome: { outcome: "cancelled" } };
    return { outcome: { outcome: "selected", optionId: option.optionId } };
  }

  async run(agent: acp.ClientContext): Promise<void> {
    const { signal } = this.channel;
    const stopped = new Promise<false>((resolve) => {
      if (signal.aborted) resolve(false);
      signal.addEventListener("abort", () => resolve(false));
    });
    if (!await Promise.race([this.#open(agent), stopped]) || signal.aborted) return;
    const sessionId = this.#session!;
    const cancel = (): Promise<void> => agent.notify("session/cancel", { sessionId });
    stopped.then(this.request.forgetsOnCancel ? this.channel.kill : cancel).catch(() => {});
    this.#said = [""];
    const prompt = [{ type: "text" as const, text: this.request.prompt }];
    const { stopReason } = await agent.request<acp.PromptResponse>("session/prompt", {
      sessionId,
      prompt,
    });
    this.#record(() => ({ type: "acp.answer", stop: stopReason, said: this.#said }));
  }

  fail({ code, message, data }: acp.RequestError): void {
    const text = [message, data && JSON.stringify(data)].filter(Boolean).join(": ");
    this.#record(() => ({ type: "acp.error", code, text }));
  }

  /** A call that is cut off has no counts, so those that are under way may end first. */
  async finish(): Promise<void> {
    const { signal, meter } = this.channel;
    await this.#recorded;
    do {
      await sleep(QUIET_SECONDS, signal);
      await meter.settle();
    } while (this.#openCalls.size > 0 && !signal.aborted);
  }

  #merge(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) =>
      value !== null && value !== undefined
    );
    const tool = { ...this.#tools.get(update.toolCallId), ...Object.fromEntries(given) };
    this.#tools.set(update.toolCallId, tool as acp.ToolCallUpdate);
    return tool as acp.ToolCallUpdate;
  }

  /** The meter's lines come by another way, and those that led to this one must go first. */
  #record(line: () => ClientLine | null): void {
    this.#recorded = this.#recorded.then(async () => {
      await this.channel.meter.settle().catch(() => {});
      const made = line();
      if (made) this.channel.record(made);
    });
  }

  /** Gives whether the session is as the request wants it. */
  async #open(agent: acp.ClientContext): Promise<boolean> {
    const { cwd, resume, servers, options } = this.request;
    const { agentCapabilities } = await agent.request("initialize", { protocolVersion: 1 });
    const place = { cwd, mcpServers: servers.map(acpServer) };
    const { sessionId, configOptions } = resume === null
      ? await agent.request<acp.NewSessionResponse>("session/new", place)
      : {
        ...await agent.request<acp.LoadSessionResponse>("session/load", {
          ...place,
          sessionId: resume,
        }),
        sessionId: resume,
      };
    this.#session = sessionId;
    const id = agentCapabilities?.loadSession ? sessionId : REPLAYED;
    this.#record(() => ({ type: "acp.session", id }));
    await this.#recorded;
    for (const [category, wanted] of Object.entries(options)) {
      const option = configOptions?.find((option) => option.category === category);
      const value = choicesOf(option).find(({ value, name }) => [value, name].includes(wanted))
        ?.value;
      if (option && value) {
        await agent.request("session/set_config_option", { sessionId, configId: option.id, value });
      } else if (category !== "model") {
        // A model may be named on the command line, so the parser checks that by the first call.
        const known = choicesOf(option).map(({ value }) => value).join(", ") || "none";
        const cause = `the agent has no ${category} "${wanted}". It offers: ${known}`;
        this.#record(() => ({ type: "acp.fault", cause }));
        return false;
      }
    }
    return true;
  }
}

function choicesOf(option?: acp.SessionConfigOption): acp.SessionConfigSelectOption[] {
  if (option?.type !== "select") return [];
  return option.options.flatMap((choice) => "options" in choice ? choice.options : choice);
}

export async function takePrompt(channel: Channel, request: PromptRequest): Promise<void> {
  const { client, RequestError } = await import("@agentclientprotocol/sdk");
  const prompt = new Prompt(channel, request);
  using _reading = await channel.meter.read((part) => prompt.onCall(part));
  await client({ name: "flowbench" })
    .onNotification("session/update", ({ params }) => prompt.onUpdate(params))
    .onRequest("session/request_permission", ({ params }) => prompt.onPermission(params))
    .connectWith(streamOf(channel), (agent) => prompt.run(agent))
    // Any other error is the agent's exit, which its stderr explains.
    .catch((error) => error instanceof RequestError && prompt.fail(error));
  await prompt.finish();
}
