import { type Action, type Dialect, type ModelRequest, patchWriting } from "../dialect.ts";
import { messagesDialect, type ToolCall } from "../messages_api.ts";

/** Rehearsals are written with Claude Code's names for the built-in subagents. */
const ROLES: Record<string, string> = { "general-purpose": "general", "Explore": "explore" };

function toolFor(action: Action, { body }: ModelRequest): ToolCall {
  switch (action.do) {
    case "read":
      return ["read", { filePath: action.path }];
    case "write":
      // GPT models get this tool in place of `write`.
      return body.includes('"name":"apply_patch"')
        ? ["apply_patch", { patchText: patchWriting(action.path, action.content) }]
        : ["write", { filePath: action.path, content: action.content }];
    case "shell":
      return ["bash", { command: action.command }];
    case "skill":
      return ["skill", { name: action.name.replace(/^.*:/, "") }];
    case "mcp":
      return [`${action.server}_${action.tool}`, action.input];
    case "subagent":
      return ["task", {
        description: action.prompt.slice(0, 40),
        prompt: action.prompt,
        subagent_type: ROLES[action.role ?? "general-purpose"] ?? action.role,
        task_id: action.resume
          ? [...body.matchAll(/<task id=\\"(ses_\w+)/g)].at(-1)?.[1]
          : undefined,
      }];
    case "answer":
      throw new Error("OpenCode has no tool for an answer");
  }
}

export const opencodeDialect: Dialect = messagesDialect(toolFor, (headers) => {
  const [own, parent] = ["x-session-id", "x-parent-session-id"].map((name) => headers.get(name));
  return { session: parent ?? own ?? "", subagent: parent && own };
});
