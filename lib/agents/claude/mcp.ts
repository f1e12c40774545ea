import { join } from "@std/path";
import { writeJson } from "../../system/files.ts";
import type { Invocation, TurnSpec } from "../agent.ts";
import { CONNECT_SECONDS, withVariables } from "../mcp_servers.ts";

/** Writes the turn's servers to the private home, and gives what makes the CLI load them. */
export function loadServers(
  { wired, place }: TurnSpec,
): Required<Pick<Invocation, "args" | "env">> {
  const servers = withVariables(wired.servers ?? {}, place.env);
  if (servers.length === 0) return { args: [], env: {} };
  const typed = servers.map(([name, server]) => [
    name,
    server.url ? { type: "http", ...server } : server,
  ]);
  const file = join(place.home, ".flowbench", "mcp.json");
  writeJson(file, { mcpServers: Object.fromEntries(typed) });
  const limit = String(CONNECT_SECONDS * 1000);
  return {
    args: ["--mcp-config", file],
    // Left to itself, the CLI starts the turn without a server that is slow to connect.
    env: { MCP_CONNECTION_NONBLOCKING: "false", MCP_TIMEOUT: limit, MCP_CONNECT_TIMEOUT_MS: limit },
  };
}
