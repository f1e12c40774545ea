import { z } from "zod";
import { readJsoncSource } from "./jsonc_file.ts";
import { checkSources } from "./source.ts";

const texts = z.record(z.string(), z.string());

/** An MCP server as Claude Code's `.mcp.json` has it. Keys that we do not know are kept. */
export const mcpServerSchema = z.looseObject({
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

export const mcpServersSchema = z.record(z.string(), mcpServerSchema);

export type McpServer = z.infer<typeof mcpServerSchema>;
export type McpServers = Record<string, McpServer>;

/** The servers lie under `mcpServers`, or, as a plugin may have them, at the top. */
export function readMcpFile(path: string): McpServers {
  const source = readJsoncSource(path);
  if (!Object.hasOwn(Object(source.value), "mcpServers")) {
    return checkSources([source], mcpServersSchema);
  }
  return checkSources([source], z.looseObject({ mcpServers: mcpServersSchema })).mcpServers;
}
