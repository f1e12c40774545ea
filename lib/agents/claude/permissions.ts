import type { Environment } from "../../system/environment.ts";
import type { WireRequest } from "../agent.ts";
import { toolSafe } from "../mcp_servers.ts";
import { pluginTools } from "../pack_files.ts";

const FILE_TOOLS = ["Read", "Edit", "Write", "MultiEdit", "Glob", "Grep"];
const PLANNING_TOOLS = ["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"];
const ALLOWED_TOOLS = [...FILE_TOOLS, "Skill", ...PLANNING_TOOLS, "Task", "Agent"];

/**
 * The only tools that the worker is offered, so a new version of the CLI cannot add one that
 * reaches the user's account, another session, or beyond the run's end. `SendMessage` is how a
 * subagent is resumed.
 */
export const WORKER_TOOLS: readonly string[] = [
  ...ALLOWED_TOOLS,
  ...["Bash", "NotebookEdit", "TaskOutput", "TaskStop", "SendMessage", "ToolSearch"],
];

/** With these, the worker reads what MCP servers offer besides tools. */
const RESOURCE_TOOLS = ["ListMcpResourcesTool", "ReadMcpResourceTool"];

export function bashRule(command: string): string {
  return command.includes("*") ? `Bash(${command})` : `Bash(${command}:*)`;
}

/** Such as `Bash`, `Bash(*)` or `Edit(**)`. */
export function coversWholeTool(rule: string): boolean {
  return /^[^(]+(\([*:./]*\))?$/.test(rule);
}

/**
 * The flags and variables that give the worker its tools and its shell.
 * Deny rules hold in either mode.
 */
export function permissionsFor(
  { shell, allow, packs }: WireRequest,
  servers: readonly string[],
): { args: string[]; env: Environment } {
  const ofPacks = packs.flatMap(pluginTools);
  const tools = [...WORKER_TOOLS, ...ofPacks, ...servers.length > 0 ? RESOURCE_TOOLS : []];
  const offered = ["--tools", tools.join(",")];
  if (shell === "open") {
    // Any other mode refuses writes under .git/ and .claude/.
    // As root, the CLI wants to be told of the sandbox.
    return {
      args: [...offered, "--permission-mode", "bypassPermissions"],
      env: { IS_SANDBOX: "1" },
    };
  }
  const serverRules = servers.map((name) => `mcp__${toolSafe(name)}`);
  const allowed = [...ALLOWED_TOOLS, ...ofPacks, ...serverRules, ...allow.map(bashRule)].join(",");
  return {
    args: [...offered, "--permission-mode", "acceptEdits", "--allowedTools", allowed],
    env: {},
  };
}
