import { basename, join } from "@std/path";
import { z } from "zod";
import { checkServers, type McpServers } from "../bench/mcp_schema.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { exists, isFolder, isInside, namesIn, walk } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { matchName } from "../system/suggest.ts";
import { splitFrontMatter, textOf } from "./front_matter.ts";
import { isObject } from "./merge_settings.ts";

export const PLUGIN_FILE = ".claude-plugin/plugin.json";

export interface Skill {
  name: string;
  /** The name in its front matter, which some CLIs list in place of the folder's. */
  declaredName: string;
  folder: string;
  /** False for skills that a CLI loads without listing them at start. */
  listed: boolean;
}

export const hooksSchema = z.record(
  z.string(),
  z.array(z.looseObject({
    matcher: z.string().optional(),
    hooks: z.array(
      z.looseObject({
        type: z.string(),
        command: z.string().optional(),
        async: z.boolean().optional(),
      }),
    ),
  })),
);

/** The CLI reports no run of such a hook. It shows only in the CLI's total. */
export function callsModel(groups: PackContents["hooks"][string]): boolean {
  return groups.some(({ hooks }) =>
    hooks.some(({ type }) => type === "prompt" || type === "agent")
  );
}

export interface PackContents {
  pluginName: string | null;
  skills: Skill[];
  /** Slash commands and subagents: name to file. */
  commands: Record<string, string>;
  agents: Record<string, string>;
  /** Claude Code settings, less the hooks. */
  settings: Record<string, unknown>;
  hooks: z.infer<typeof hooksSchema>;
  mcpServers: McpServers;
}

export const NO_CONTENTS: PackContents = {
  pluginName: null,
  skills: [],
  commands: {},
  agents: {},
  settings: {},
  hooks: {},
  mcpServers: {},
};

/** The CLI ignores a malformed file in silence, so we must not. */
export function readJsonObject(path: string): Record<string, unknown> {
  if (!exists(path)) return {};
  try {
    return { ...JSON.parse(readUserText(path)) };
  } catch (error) {
    throw new UsageError(
      `${path} is not valid JSON (${messageOf(error)}). Fix it, or the agent would ignore it.`,
    );
  }
}

/** One malformed hook makes the CLI drop a whole settings file, in silence. */
export function checkHooks(hooks: unknown, owner: string): PackContents["hooks"] {
  const parsed = hooksSchema.safeParse(hooks ?? {});
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new UsageError(
    `${owner}: ${["hooks", ...path].join(".")}: ${message}. Fix it, or the agent would ignore it.`,
  );
}

function readSkill(folder: string): Skill {
  const prompt = splitFrontMatter(readUserText(join(folder, "SKILL.md")));
  const name = basename(folder);
  return {
    name,
    declaredName: textOf(prompt, "name") ?? name,
    folder,
    listed: textOf(prompt, "user-invocable")?.toLowerCase() !== "false" &&
      !("paths" in prompt.keys),
  };
}

function isSkill(folder: string): boolean {
  return exists(join(folder, "SKILL.md"));
}

/** The folder itself if it is a skill, else the skills directly in it. */
export function skillsIn(folder: string): Skill[] {
  const folders = isSkill(folder) ? [folder] : namesIn(folder).map((name) => join(folder, name));
  return folders.filter(isSkill).map(readSkill);
}

/**
 * As `skillsIn`, but refuses a misspelt SKILL.md: the pack would be measured without that skill.
 */
export function packSkillsIn(folder: string): Skill[] {
  if (isSkill(folder)) return skillsIn(folder);
  const candidates = [folder, ...namesIn(folder).map((name) => join(folder, name))];
  for (const other of candidates.filter((candidate) => !isSkill(candidate))) {
    const misspelt = matchName("SKILL.md", namesIn(other));
    if (misspelt) {
      throw new UsageError(
        `${join(other, misspelt)}: rename it to SKILL.md, or the agent would ignore it.`,
      );
    }
  }
  return skillsIn(folder);
}

/** The files below the folders that have this ending, by name. `opsx/apply.md` is `opsx:apply`. */
export function filesIn(folders: readonly string[], ending: RegExp): Record<string, string> {
  const files: Record<string, string> = {};
  for (const folder of folders.filter(isFolder)) {
    for (const path of walk(folder).filter((path) => ending.test(path))) {
      files[path.replace(ending, "").replaceAll("/", ":")] = join(folder, path);
    }
  }
  return files;
}

export function markdownIn(...folders: string[]): Record<string, string> {
  return filesIn(folders, /\.md$/);
}

/** The paths inside `root` that a value of plugin.json names. It may be one path or a list. */
export function declaredPaths(root: string, value: unknown): string[] {
  return [value].flat()
    .filter((path): path is string => typeof path === "string")
    .map((path) => join(root, path))
    .filter((path) => isInside(path, root));
}

/** The commands or subagents that a value of plugin.json names, as files or as folders. */
function declaredMarkdown(root: string, value: unknown, usual: string[]): Record<string, string> {
  const paths = declaredPaths(root, value)
    .filter((path) => !usual.some((folder) => isInside(path, folder)));
  const files = paths.filter((path) => path.endsWith(".md") && exists(path));
  return {
    ...markdownIn(...usual, ...paths),
    ...Object.fromEntries(files.map((file) => [basename(file, ".md"), file])),
  };
}

/** The skills in `folders`, or else in `root` itself. Of two with one name, the later counts. */
function findSkills(root: string, folders: readonly string[]): Skill[] {
  const found = folders.flatMap(packSkillsIn);
  const skills = found.length > 0 ? found : packSkillsIn(root);
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  return [...byName.values()];
}

/** A plugin's hooks lie in a file of their own, or in plugin.json as `declared`. */
function pluginHooks(root: string, declared: unknown): unknown {
  const [file = join(root, "hooks", "hooks.json")] = declaredPaths(root, declared);
  const inline = isObject(declared) ? declared.hooks ?? declared : undefined;
  return readJsonObject(file).hooks ?? inline;
}

/** The files that may hold a pack's hooks. */
export function hookFiles(root: string): string[] {
  const declared = declaredPaths(root, readJsonObject(join(root, PLUGIN_FILE)).hooks);
  const usual = ["hooks/hooks.json", ".claude/settings.json", PLUGIN_FILE];
  return [...usual.map((path) => join(root, path)), ...declared];
}

/** The files that may hold a pack's MCP servers. Of two with one name, the later counts. */
export function mcpFiles(root: string): string[] {
  const declared = declaredPaths(root, readJsonObject(join(root, PLUGIN_FILE)).mcpServers);
  const jsonFiles = declared.filter((path) => path.endsWith(".json"));
  return [join(root, ".mcp.json"), ...jsonFiles, join(root, PLUGIN_FILE)];
}

function serversIn(file: string): McpServers {
  const json = readJsonObject(file);
  // In plugin.json, the key may hold paths in place of servers.
  const servers = json.mcpServers ?? (file.endsWith(PLUGIN_FILE) ? {} : json);
  return checkServers(isObject(servers) ? servers : {}, file);
}

/** Reads a Claude Code plugin, a `.claude/` folder, or a plain folder of skills. */
export function readContents(root: string): PackContents {
  const plugin = readJsonObject(join(root, PLUGIN_FILE));
  const usual = (name: string): string[] => [join(root, name), join(root, ".claude", name)];
  const skills = findSkills(root, [...declaredPaths(root, plugin.skills), ...usual("skills")]);
  const { hooks, ...settings } = readJsonObject(join(root, ".claude", "settings.json"));
  return {
    pluginName: typeof plugin.name === "string" ? plugin.name : null,
    skills,
    commands: declaredMarkdown(root, plugin.commands, usual("commands")),
    agents: declaredMarkdown(root, plugin.agents, usual("agents")),
    settings,
    hooks: checkHooks(pluginHooks(root, plugin.hooks) ?? hooks, root),
    mcpServers: Object.assign({}, ...mcpFiles(root).map(serversIn)),
  };
}
