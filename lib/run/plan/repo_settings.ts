import { dirname, join } from "@std/path";
import type { Agent } from "../../agents/agent.ts";
import {
  parseSettings,
  type RepoSettingsFile,
  type SettingsObject,
  settingsText,
} from "../../agents/settings_file.ts";
import type { Config } from "../../bench/config.ts";
import type { Task } from "../../bench/task.ts";
import { isObject } from "../../packs/merge_settings.ts";
import { UsageError } from "../../system/errors.ts";
import {
  isFolder,
  isInside,
  readTextIfAny,
  realPath,
  remove,
  writeText,
} from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { announceOnce } from "../../system/progress.ts";
import type { TaskRepo } from "../../workspace/task_repo.ts";

/** Where a repo keeps the MCP servers that any agent can be given. */
const MCP_FILE = ".mcp.json";

/** One of a repo's settings files that is not loaded whole. */
interface Trimmed {
  path: string;
  /** What the work copy holds in its place, if the agent would read it. */
  text?: string;
  /** What is left out, for the user. */
  notice?: string;
}

/**
 * What was written but is not loaded, such as `sandbox`, `permissions.ask` or `permissions.deny
 * Bash`.
 */
function leftOut(written: unknown, loaded: unknown, path: string): string[] {
  if (loaded === undefined) return [path];
  if (Array.isArray(written) && Array.isArray(loaded)) {
    const strings = written.filter((item) => typeof item === "string");
    return strings.filter((item) => !loaded.includes(item)).map((item) => `${path} ${item}`);
  }
  if (!isObject(written) || !isObject(loaded)) return [];
  return Object.keys(written).flatMap((key) =>
    leftOut(written[key], loaded[key], path ? `${path}.${key}` : key)
  );
}

/** Null if the repo does not have it. A link is followed, unless it leads out of the repo. */
async function readFromRepo({ gitDir, commit }: TaskRepo, path: string): Promise<string | null> {
  const output = await git(gitDir, ["cat-file", "--batch", "--follow-symlinks"], {
    input: `${commit}:${path}\n`,
  });
  const [header, ...lines] = output.split("\n");
  return header.endsWith(" missing") ? null : lines.join("\n");
}

/**
 * Claude Code ignores a .json file with comments or a trailing comma, and the packs' hooks in it.
 */
function needsPlainJson(path: string, text: string): boolean {
  try {
    if (path.endsWith(".json")) JSON.parse(text);
    return false;
  } catch {
    return true;
  }
}

async function trim(
  repo: TaskRepo,
  { path, loaded, servers }: RepoSettingsFile,
  withServers: boolean,
): Promise<Trimmed[]> {
  const text = await readFromRepo(repo, path);
  if (text === null || (withServers && path === MCP_FILE)) return [];
  if (!loaded) return [{ path, notice: path }];
  const written = await parseSettings(path, text);
  if (written === null) {
    return [{ path, text: await settingsText(path, {}), notice: `${path}, which cannot be read` }];
  }
  const kept = loaded.parse(written);
  const keys = leftOut(written, kept, "");
  if (keys.length === 0 && !needsPlainJson(path, text)) return [];
  const lost = keys.filter((key) => !withServers || key !== servers?.key);
  const notice = lost.length > 0 ? `from ${path}: ${lost.join(", ")}` : undefined;
  return [{ path, text: await settingsText(path, kept), notice }];
}

/** With `withServers`, the repo's MCP servers reach the agent by another way. */
async function trimmedFiles(repo: TaskRepo, agent: Agent, withServers = false): Promise<Trimmed[]> {
  const files = agent.layout.settings ?? [];
  return (await Promise.all(files.map((file) => trim(repo, file, withServers)))).flat();
}

async function readSettings(repo: TaskRepo, path: string): Promise<SettingsObject> {
  const text = await readFromRepo(repo, path);
  const settings = text === null ? {} : await parseSettings(path, text);
  if (settings) return settings;
  throw new UsageError(
    `${path} of the repo ${repo.name} cannot be read. Give "mcp" a file of servers in its place.`,
  );
}

/** The servers of the repo's .mcp.json, and those in its settings for this agent. */
export async function repoServers(repo: TaskRepo, agent: Agent): Promise<SettingsObject> {
  const all = { ...Object((await readSettings(repo, MCP_FILE)).mcpServers) };
  for (const { path, servers } of agent.layout.settings ?? []) {
    const table = servers && (await readSettings(repo, path))[servers.key];
    if (servers && isObject(table)) Object.assign(all, servers.read(table));
  }
  return all;
}

/** The agent's settings in the user's own checkout, which are today's, or else at the task's commit. */
export async function repoSettingsFor(
  agent: Agent,
  { task, repo }: { task: Task; repo: TaskRepo },
): Promise<Record<string, SettingsObject>> {
  const checkout = task.repo.git && isFolder(task.repo.git) ? task.repo.git : null;
  const found: Record<string, SettingsObject> = {};
  for (const { path } of agent.layout.settings ?? []) {
    const text = checkout ? readTextIfAny(join(checkout, path)) : await readFromRepo(repo, path);
    const settings = text && await parseSettings(path, text);
    if (settings) found[path] = settings;
  }
  return found;
}

/** Says what of the repo's own agent settings a run does not load. */
export async function announceRepoSettings(
  { repo, agent, config }: { repo: TaskRepo; agent: Agent; config: Config },
): Promise<void> {
  const withServers = config.mcp !== undefined && !config.mcpFile;
  const trimmed = await trimmedFiles(repo, agent, withServers);
  const notices = trimmed.flatMap(({ notice }) => notice ?? []);
  const text = `warning: ${agent.name} runs without these settings of the repo ${repo.name}: ` +
    notices.join("; ");
  if (notices.length > 0) announceOnce(text);
}

/** Takes out of a fresh work copy the settings that could break or override the run's set-up. */
export async function trimRepoSettings(repo: TaskRepo, agent: Agent, work: string): Promise<void> {
  for (const { path, text } of await trimmedFiles(repo, agent)) {
    if (text === undefined) continue;
    const file = join(work, path);
    const folder = dirname(file);
    // Either may be a link, and nothing is written through one that leads out of the work copy.
    const staysInside = isFolder(folder) && isInside(realPath(folder), realPath(work));
    remove(staysInside ? file : folder);
    writeText(file, text);
  }
}
