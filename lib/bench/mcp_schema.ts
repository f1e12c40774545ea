import { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { readJsoncSource } from "./jsonc_file.ts";
import { checkSources } from "./source.ts";

const texts = z.record(z.string(), z.string());

/** An MCP server as Claude Code's `.mcp.json` has it. Keys that we do not know are kept. */
const mcpServerSchema = z.looseObject({
  type: z.string().optional(),
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: texts.optional(),
  url: z.string().min(1).optional(),
  headers: texts.optional(),
}).refine(
  (server) => (server.command === undefined) !== (server.url === undefined),
  "either a command or a url",
);

const mcpServersSchema = z.record(z.string(), mcpServerSchema);

export type McpServer = z.infer<typeof mcpServerSchema>;
export type McpServers = Record<string, McpServer>;

/** `${NAME}` or `${NAME:-default}`, in any text of a server. */
export const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;

export function mapTexts(server: McpServer, change: (text: string) => string): McpServer {
  return JSON.parse(
    JSON.stringify(server),
    (_key, value) => typeof value === "string" ? change(value) : value,
  );
}

/** For servers from a pack or a repo, which `owner` names. */
export function checkServers(servers: unknown, owner: string): McpServers {
  const parsed = mcpServersSchema.safeParse(servers);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new UsageError(
    `${owner}: the MCP server ${path.join(".")} is not valid. Needed: ${message}`,
  );
}

/** The servers lie under `mcpServers`, or, as a plugin may have them, at the top. */
export function readMcpFile(path: string): McpServers {
  const source = readJsoncSource(path);
  if (!Object.hasOwn(Object(source.value), "mcpServers")) {
    return checkSources([source], mcpServersSchema);
  }
  return checkSources([source], z.looseObject({ mcpServers: mcpServersSchema })).mcpServers;
}
