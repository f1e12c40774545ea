import type { Action, Dialect, ModelRequest } from "../dialect.ts";
import { decodeMessages, encodeMessage, type ToolCall } from "../messages_api.ts";

function claudeTool(action: Action): ToolCall {
  switch (action.do) {
    case "read":
      return ["Read", { file_path: action.path }];
    case "write":
      return ["Write", { file_path: action.path, content: action.content }];
    case "shell":
      return ["Bash", { command: action.command, run_in_background: action.background }];
    case "skill":
      return ["Skill", { skill: action.name }];
    case "mcp":
      return [`mcp__${action.server}__${action.tool}`, action.input];
    case "subagent":
      return ["Agent", {
        description: action.prompt.slice(0, 40),
        prompt: action.prompt,
        subagent_type: action.role ?? "general-purpose",
        model: action.model,
        run_in_background: action.background ?? false,
      }];
    case "answer":
      return ["StructuredOutput", action.value];
  }
}

export const claudeDialect: Dialect = {
  decode(request: Request, body: string): ModelRequest | null {
    const sent = decodeMessages(request, body);
    return sent && {
      ...sent,
      session: request.headers.get("x-claude-code-session-id") ?? "",
      subagent: request.headers.get("x-claude-code-agent-id"),
      forPo: sent.tools.includes("StructuredOutput"),
    };
  },
  encode: (reply, request) => encodeMessage(reply, request, claudeTool),
};
