import type { Thread, ToolEvent } from "../../store/agent_event.ts";
import { patchedPaths } from "../patch_format.ts";
import { ledgerName } from "./mcp.ts";

interface ToolPart {
  tool: string;
  callID: string;
  state: {
    status: string;
    input?: Record<string, unknown>;
    error?: string;
    metadata?: { sessionId?: string; exit?: number };
  };
}

const TOOL_KINDS: Record<string, [ToolEvent["kind"], string]> = {
  skill: ["skill", "name"],
  task: ["subagent", "subagent_type"],
  edit: ["edit", "filePath"],
  multiedit: ["edit", "filePath"],
  write: ["edit", "filePath"],
  read: ["read", "filePath"],
  grep: ["read", ""],
  glob: ["read", ""],
  list: ["read", ""],
  bash: ["shell", "command"],
};

/** A tool part as events: one, or one for each file of a patch. */
export function toolEvents(
  part: ToolPart,
  at: { call: string; thread: Thread },
  servers: readonly string[],
): ToolEvent[] {
  const { tool: name, callID: id, state: { input, metadata } } = part;
  const event = { type: "tool" as const, id, ...at, name, input };
  const paths = name === "apply_patch" ? patchedPaths(String(input?.patchText)) : [];
  if (paths.length > 0) {
    return paths.map((target, index) => ({ ...event, id: `${id}:${index}`, kind: "edit", target }));
  }
  const [kind, field] = Object.hasOwn(TOOL_KINDS, name) ? TOOL_KINDS[name] : ["other" as const, ""];
  // Asked for a task that it does not know, OpenCode starts a fresh one.
  const resumed = kind === "subagent"
    ? { resumed: !!input?.task_id && input.task_id === metadata?.sessionId }
    : {};
  if (kind === "other") event.name = ledgerName(name, servers);
  return [{ ...event, kind, target: String(input?.[field] ?? ""), ...resumed }];
}

export function succeeded({ status, metadata }: ToolPart["state"]): boolean {
  return status === "completed" && !metadata?.exit;
}

export function wasDenied({ error }: ToolPart["state"]): boolean {
  return /^The user (has specified a rule|rejected permission)/.test(error ?? "");
}
