import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ToolRequest, ToolResult } from "../../sandbox/proxy/call_part.ts";
import type { AgentEvent, EndEvent, ToolEvent } from "../../store/agent_event.ts";
import { patchedPaths } from "../dialect.ts";
import { classifyTool, type ToolKinds } from "../framing.ts";

/** How to read an agent's tool calls. */
export interface ToolProfile {
  kinds: ToolKinds;
  /** How the names of an MCP server's tools begin. */
  serverPrefix(server: string): string;
  /** These match a tool's result: of a command that failed, and of a call that a rule refused. */
  failed: RegExp;
  denied?: RegExp;
}

const ACP_KINDS: Record<string, ToolEvent["kind"]> = {
  read: "read",
  search: "read",
  edit: "edit",
  delete: "edit",
  move: "edit",
  execute: "shell",
};

/** An agent with no skill tool uses a skill by reading its file. */
const SKILL_FILE = /\/skills\/([^/]+)\/SKILL\.md$/;

/** A tool call that the model made. */
interface AskedTool extends ToolRequest {
  at: Pick<ToolEvent, "id" | "call" | "thread">;
  /** Empty until it is known what kind of tool this is. */
  events: ToolEvent[];
  hasEnded: boolean;
  /** Undefined until its result is given out. */
  ok?: boolean;
}

/** For an agent with no profile: what the protocol says of a tool call. */
function useOf(
  { kind: given, title, locations, rawInput }: ToolCallUpdate,
  { name, input }: ToolRequest,
): Pick<ToolEvent, "kind" | "target"> {
  // The protocol has no kind for a skill.
  const loaded = /(^|_)skill$/i.test(name) && (Object(input).skill ?? Object(input).name);
  if (loaded) return { kind: "skill", target: String(loaded) };
  const kind = ACP_KINDS[given ?? ""] ?? "other";
  if (kind === "shell") return { kind, target: String(Object(rawInput).command ?? title ?? "") };
  const target = kind === "other" || given === "search" ? "" : locations?.[0]?.path ?? "";
  const skill = kind === "read" && SKILL_FILE.exec(target)?.[1];
  return skill ? { kind: "skill", target: skill } : { kind, target };
}

function textOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? part.content.text : []
  );
  return texts.join("\n") || (JSON.stringify(rawOutput) ?? "");
}

/**
 * Follows a turn's tool calls. The meter has each call and, with the next request, its result. The
 * protocol says sooner that one has ended, but may leave out its input, its output and a subagent's.
 */
export class Tools {
  readonly denials: EndEvent["denials"] = [];
  #asked: AskedTool[] = [];

  constructor(private profile: ToolProfile | undefined, private servers: readonly string[]) {}

  /** Whether the tools of this model call have all ended. */
  haveEnded(call: string): boolean {
    return this.#asked.every(({ at, hasEnded }) => at.call !== call || hasEnded);
  }

  /** The MCP server whose tool this is. */
  serverOf(name: string): string | undefined {
    return this.servers.filter((server) =>
      this.profile && name.startsWith(this.profile.serverPrefix(server))
    )
      .sort((a, b) => b.length - a.length)[0];
  }

  ask(request: ToolRequest, at: Pick<ToolEvent, "call" | "thread">): ToolEvent[] {
    const id = `tool-${at.call}-${this.#asked.length}`;
    const asked: AskedTool = { ...request, at: { id, ...at }, events: [], hasEnded: false };
    this.#asked.push(asked);
    if (!this.profile) return [];
    const use = classifyTool(this.profile.kinds, request);
    const { input } = request;
    const patched = use.kind === "edit"
      ? patchedPaths(Object.values({ input, ...Object(input) }).join("\n"))
      : [];
    const uses = use.target || patched.length === 0
      ? [use]
      : patched.map((target) => ({ ...use, target }));
    return this.#describe(asked, uses);
  }

  /** The protocol's word that a tool has ended. */
  shown(tool: ToolCallUpdate): AgentEvent[] {
    const asked = this.#find(tool.toolCallId, ({ hasEnded }) => !hasEnded);
    if (!asked) return [];
    asked.hasEnded = true;
    const described = asked.events.length > 0 ? [] : this.#describe(asked, [useOf(tool, asked)]);
    const ok = tool.status === "completed";
    // Only the result that the model gets says whether a command passed.
    const canWait = this.profile && ok && asked.events[0].kind !== "edit";
    return canWait ? [] : [...described, ...this.#end(asked, { ok, text: textOf(tool) })];
  }

  /** A result on its way to the model. */
  answered({ id, name, text, isError }: ToolResult): AgentEvent[] {
    const asked = this.#find(id ?? name ?? "", ({ ok }) => ok === undefined, name);
    if (!asked || !this.profile) return [];
    asked.hasEnded = true;
    const hasFailed = asked.events[0].kind === "shell" && this.profile.failed.test(text);
    return this.#end(asked, { ok: !isError && !hasFailed, text });
  }

  /** The calls of which the protocol never told. */
  unshown(): ToolEvent[] {
    return this.#asked.filter(({ events }) => events.length === 0)
      .flatMap((asked) => this.#describe(asked, [{ kind: "other", target: "" }]));
  }

  /** An agent may put the tool's name before the id, or make one up that starts with that name. */
  #find(id: string, isOpen: (asked: AskedTool) => boolean, name?: string): AskedTool | undefined {
    return this.#asked.findLast((asked) =>
      asked.id && (id === asked.id || id.endsWith(`_${asked.id}`))
    ) ??
      this.#asked.find((asked) =>
        !asked.id && isOpen(asked) && (name ?? id).startsWith(asked.name)
      );
  }

  #describe(asked: AskedTool, uses: Pick<ToolEvent, "kind" | "target">[]): ToolEvent[] {
    const { at, input } = asked;
    const server = this.serverOf(asked.name);
    const name = server
      ? `mcp__${server}__${asked.name.slice(this.profile!.serverPrefix(server).length)}`
      : asked.name;
    asked.events = uses.map((use, index) => (
      { type: "tool", ...at, id: index === 0 ? at.id : `${at.id}:${index}`, name, input, ...use }
    ));
    return asked.events;
  }

  /** A second word on a tool counts only if it turns a success into a failure. */
  #end(asked: AskedTool, { ok, text }: { ok: boolean; text: string }): AgentEvent[] {
    if (asked.ok === false || (asked.ok && ok)) return [];
    asked.ok = ok;
    const [{ id, name: tool, target }] = asked.events;
    if (!ok && this.profile?.denied?.test(text)) this.denials.push({ id, tool, target });
    return asked.events.map(({ id }) => ({ type: "tool_result", id, ok, text }));
  }
}
