// deno-lint-ignore-file no-explicit-any
import { join } from "@std/path";
import type { McpServer, McpServers } from "../../bench/mcp_schema.ts";
import { isObject } from "../../packs/merge_settings.ts";
import { NETWORK_VARIABLES } from "../../sandbox/environment.ts";
import type { TurnSpec } from "../agent.ts";
import { CONNECT_SECONDS, withVariables } from "../mcp_servers.ts";
import { codexHome } from "./connect.ts";

const HEADING = "\n# The run's MCP servers\n";

/** JSON is TOML too, but for its tables. */
function toml(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, item]) => `${toml(key)} = ${toml(item)}`);
  return `{ ${pairs.join(", ")} }`;
}

function tableOf(server: McpServer, { work, env }: TurnSpec["place"]): Record<string, unknown> {
  // With `required`, Codex ends with an error if the server does not connect.
  const common = { required: true, startup_timeout_sec: CONNECT_SECONDS };
  if (server.url) return { ...common, url: server.url, http_headers: server.headers ?? {} };
  return {
    ...common,
    command: server.command,
    args: server.args ?? [],
    cwd: work,
    env: server.env ?? {},
    // The other hosts pass their variables on unasked.
    env_vars: [...new Set([...Object.keys(env), ...NETWORK_VARIABLES])],
  };
}

/** Adds the servers to the private config.toml. In arguments, their tokens would show in `ps`. */
export function loadServers({ wired, place }: TurnSpec): void {
  const servers = withVariables(wired.servers ?? {}, place.env);
  if (servers.length === 0) return;
  const file = join(codexHome(place.home), "config.toml");
  if (Deno.readTextFileSync(file).includes(HEADING)) return;
  const lines = servers.map(([name, server]) =>
    `${toml(name)} = ${toml(tableOf(server, place))}\n`
  );
  Deno.writeTextFileSync(file, `${HEADING}[mcp_servers]\n${lines.join("")}`, { append: true });
}

function variables(names: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(names).map(([key, name]) => [key, `\${${name}}`]));
}

/** The `mcp_servers` of a repo's config.toml, as `.mcp.json` would have them. */
export function serversOfRepo(table: Record<string, any>): McpServers {
  const enabled = Object.entries(table).filter(([, server]) => server?.enabled !== false);
  return Object.fromEntries(enabled.map(([name, server]) => {
    const { command, args, env, url, bearer_token_env_var: token } = server;
    const headers = {
      ...server.http_headers,
      ...variables(server.env_http_headers ?? {}),
      ...token && { Authorization: `Bearer \${${token}}` },
    };
    return [name, url ? { url, headers } : { command, args, env }];
  }));
}
