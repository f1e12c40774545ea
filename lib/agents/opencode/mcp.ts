// deno-lint-ignore-file no-explicit-any
import type { McpServer, McpServers } from "../../bench/mcp_schema.ts";
import type { TurnSpec } from "../agent.ts";
import { CONNECT_SECONDS, withVariables } from "../mcp_servers.ts";

function settingOf({ command, args = [], env, url, headers }: McpServer): object {
  const timeout = CONNECT_SECONDS * 1000;
  // Nobody is there to log in.
  if (url) return { type: "remote", url, headers, oauth: false, timeout };
  return { type: "local", command: [command, ...args], environment: env, timeout };
}

/** The `mcp` key of a turn's settings. */
export function serverSettings({ wired, place }: TurnSpec): Record<string, object> | undefined {
  const servers = withVariables(wired.servers ?? {}, place.env);
  if (servers.length === 0) return undefined;
  return Object.fromEntries(servers.map(([name, server]) => [name, settingOf(server)]));
}

/** OpenCode calls a server's tool `SERVER_TOOL`. The ledger has `mcp__SERVER__TOOL` on every host. */
export function ledgerName(tool: string, servers: readonly string[]): string {
  const [server] = servers.filter((name) => tool.startsWith(`${name}_`))
    .sort((a, b) => b.length - a.length);
  return server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool;
}

/** The `mcp` of a repo's opencode.json, as `.mcp.json` would have it. */
export function serversOfRepo(table: Record<string, any>): McpServers {
  const written = JSON.stringify(table).replace(/\{env:(\w+)\}/g, "${$1}");
  const enabled = Object.entries<any>(JSON.parse(written))
    .filter(([, server]) => server?.enabled !== false);
  return Object.fromEntries(enabled.map(([name, { command, environment, url, headers }]) => {
    const [program, ...args] = [command].flat();
    return [name, url ? { url, headers } : { command: program, args, env: environment }];
  }));
}
