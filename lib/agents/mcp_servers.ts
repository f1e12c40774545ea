import { mapTexts, type McpServer, type McpServers, VARIABLE } from "../bench/mcp_schema.ts";
import type { InitEvent } from "../store/agent_event.ts";
import type { Pack } from "../packs/pack.ts";
import type { Environment } from "../system/environment.ts";
import type { WireRequest } from "./agent.ts";
import { packRoot } from "./pack_files.ts";

/** How long a server may take to connect. One that `npx` must first fetch is slow. */
export const CONNECT_SECONDS = 120;

/** A name as the CLIs put it into the names of tools. */
export function toolSafe(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

function fill(server: McpServer, values: Environment): McpServer {
  return mapTexts(
    server,
    (text) => text.replace(VARIABLE, (whole, name: string) => values[name] ?? whole),
  );
}

/** An npm package's servers run from where its dependencies are, and any other's from a copy. */
function packServers(pack: Pack, { work, outside }: WireRequest): McpServer[] {
  const root = pack.tools?.root ?? packRoot(pack, outside);
  const own = {
    CLAUDE_PLUGIN_ROOT: root,
    CLAUDE_PLUGIN_DATA: "${TMPDIR}",
    CLAUDE_PROJECT_DIR: work,
  };
  return Object.values(pack.mcpServers).map((server) =>
    fill(server.url ? server : { ...server, env: { ...own, ...server.env } }, own)
  );
}

/** All the servers of a run, by the names that the CLI gets. Of two with one name, the later counts. */
export function wireServers(
  request: WireRequest,
  nameOf: (name: string, pack: Pack) => string = toolSafe,
): McpServers {
  const { work, packs, servers } = request;
  const wired: McpServers = {};
  for (const pack of packs.filter(({ mcpServers }) => Object.keys(mcpServers).length > 0)) {
    const filled = packServers(pack, request);
    Object.keys(pack.mcpServers).forEach((name, index) => {
      wired[nameOf(name, pack)] = filled[index];
    });
  }
  for (const [name, server] of Object.entries(servers)) {
    wired[toolSafe(name)] = fill(server, { CLAUDE_PROJECT_DIR: work });
  }
  return wired;
}

/** Done only as a turn starts, so that no value of a variable is stored with the run. */
export function withVariables(servers: McpServers, env: Environment): [string, McpServer][] {
  const expand = (text: string): string =>
    text.replace(VARIABLE, (_whole, name: string, fallback = "") => env[name] || fallback);
  return Object.entries(servers).map(([name, server]) => [name, mapTexts(server, expand)]);
}

/** Why the run is void, if a server did not connect. */
export function serverFault(servers: McpServers, init: InitEvent): string | null {
  const failed = Object.keys(servers)
    .map((name) => ({ name, status: init.servers?.[name] ?? "not started" }))
    .filter(({ status }) => status !== "connected")
    .map(({ name, status }) => `${name} (${status})`);
  return failed.length > 0 ? `MCP servers that did not connect: ${failed.join(", ")}` : null;
}
