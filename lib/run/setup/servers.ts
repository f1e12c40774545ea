import { dirname, join, resolve } from "@std/path";
import { type Config, mistakeIn } from "../../bench/config.ts";
import { checkServers, type McpServer, type McpServers, VARIABLE } from "../../bench/mcp_schema.ts";
import { keptOf } from "../../packs/slim.ts";
import { programPaths } from "../../sandbox/toolchains.ts";
import { pickVariables } from "../../system/environment.ts";
import { exists, isInside, realPath, statOf } from "../../system/files.ts";
import { hashValue, sha256 } from "../../system/hash.ts";
import { repoServers } from "../plan/repo_settings.ts";
import type { SetupRequest } from "./request.ts";

type McpFile = NonNullable<Config["mcpFile"]>;

/** The servers that a config's `mcp` names. */
export interface OwnServers {
  /** As they were written. */
  written: McpServers;
  /** With the paths of their programs made absolute. */
  servers: McpServers;
  /** What the sandbox must show for them to run. */
  read: string[];
}

/** The file that a word of a server's command names: beside the MCP file, or in the bench. */
function fileNamed(word: string, { path, root }: McpFile): string | undefined {
  return [dirname(path), root].map((folder) => resolve(folder, word))
    .find((file) => statOf(file)?.isFile);
}

function filesOf({ command, args = [] }: McpServer, file: McpFile): string[] {
  return [command ?? "", ...args].flatMap((word) => fileNamed(word, file) ?? []);
}

function modulesAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [join(folder, "node_modules"), ...modulesAbove(folder)];
}

/** A script's neighbours are shown only in packs/. Anywhere else, they may hold the answers. */
function pathsFor(script: string, { root }: McpFile): string[] {
  const own = isInside(script, join(root, "packs")) ? [dirname(script)] : [];
  const modules = modulesAbove(script).filter(exists);
  return [script, ...programPaths(script), ...own, ...modules, ...modules.map(realPath)];
}

function serversOfFile(file: McpFile): OwnServers {
  const absolute = (word: string): string => fileNamed(word, file) ?? word;
  const servers = Object.entries(file.servers).map(([name, server]) => [name, {
    ...server,
    command: server.command && absolute(server.command),
    args: server.args?.map(absolute),
  }]);
  const scripts = Object.values(file.servers).flatMap((server) => filesOf(server, file));
  return {
    written: file.servers,
    servers: Object.fromEntries(servers),
    read: [...new Set(scripts.flatMap((script) => pathsFor(script, file)))],
  };
}

export async function ownServers({ config, repo, agent }: SetupRequest): Promise<OwnServers> {
  if (config.mcpFile) return serversOfFile(config.mcpFile);
  if (config.mcp === undefined) return { written: {}, servers: {}, read: [] };
  const servers = checkServers(await repoServers(repo, agent), `the repo ${repo.name}`);
  if (Object.keys(servers).length > 0) return { written: servers, servers, read: [] };
  throw mistakeIn(
    config,
    "mcp",
    `the repo ${repo.name} has no MCP server for ${agent.name} at the task's commit. ` +
      'Give a file of servers in place of "repo".',
  );
}

/** A run's servers as they were written. What an installer adds is known only in the work copy. */
export async function writtenServers(request: SetupRequest): Promise<McpServers> {
  const { written } = await ownServers(request);
  const all = Object.assign({}, ...request.packs.map((pack) => pack.mcpServers), written);
  return keptOf(all, "mcp", request.config.without ?? []);
}

/** For a run's conditions: each server, to a hash of it and of the bench's files that it names. */
export function serverHashes(servers: McpServers, { mcpFile }: Config): Record<string, string> {
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => {
      const files = mcpFile?.servers[name] ? filesOf(server, mcpFile) : [];
      const contents = files.filter((file) => isInside(file, (mcpFile as McpFile).root))
        .map((file) => sha256(Deno.readFileSync(file)));
      return [name, hashValue([server, contents])];
    }),
  );
}

const ALWAYS_SET = /^(HOME|PATH|TMPDIR|CLAUDE_(PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))$/;

/**
 * Refuses servers that could not work, before anything is spent. One that lacks its token may
 * connect and then fail every call. `passEnv` is null in a rehearsal, which gets no variables.
 */
export function requireUsable(
  servers: McpServers,
  { config, agent, packs }: SetupRequest,
  passEnv: readonly string[] | null,
): void {
  const given = Object.assign(pickVariables(passEnv ?? []), ...packs.map(({ env }) => env));
  for (const [name, server] of Object.entries(servers)) {
    if (!agent.honours.includes("mcp")) {
      const wayOut = `Choose another agent, or add "mcp:${name}" to \`without\`.`;
      throw mistakeIn(config, "mcp", `the agent ${agent.name} cannot load ${name}. ${wayOut}`);
    }
    const [, option] = /\$\{user_config\.(\w+)\}/.exec(JSON.stringify(server)) ?? [];
    if (option) {
      const wayOut =
        `Give it a default in a copy of the plugin, or add "mcp:${name}" to \`without\`.`;
      throw mistakeIn(config, "mcp", `the server ${name} needs its option ${option}. ${wayOut}`);
    }
    if (passEnv === null) continue;
    const missing = [...JSON.stringify(server).matchAll(VARIABLE)].find(([, variable, fallback]) =>
      fallback === undefined && !ALWAYS_SET.test(variable) && !given[variable]
    );
    if (!missing) continue;
    const wayOut = 'Set it, and name it under "passEnv" in your settings.';
    throw mistakeIn(config, "mcp", `the server ${name} needs $${missing[1]}. ${wayOut}`);
  }
}
