import { basename, join, relative } from "@std/path";
import { checkServers, mapTexts, type McpServers } from "../bench/mcp_schema.ts";
import { exists, isFolder, isInside } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import {
  checkHooks,
  markdownIn,
  NO_CONTENTS,
  type PackContents,
  packSkillsIn,
  readJsonObject,
  readSkill,
  type Skill,
} from "./contents.ts";
import { splitFrontMatter, textOf } from "./front_matter.ts";
import { isObject, mergeSettings } from "./merge_settings.ts";

export const PLUGIN_FILE = ".claude-plugin/plugin.json";

/** What Claude Code says that it loaded from a plugin. The names have no prefix. */
export interface PluginReport {
  /** Skills, commands and workflows, each with all the names that it answers to. */
  commands: string[][];
  agents: string[];
  /** The event of each hook. Null from a version that lists no hooks. */
  hookEvents: string[] | null;
}

/** Gives a plugin's folder to Claude Code. It throws if the plugin does not load whole. */
export type PluginLoader = (folder: string, pack: string) => Promise<PluginReport>;

/** What only a plugin can have, by its key in plugin.json, to where it lies without that key. */
export const EXTRAS: Record<string, string> = {
  lspServers: ".lsp.json",
  monitors: "monitors/monitors.json",
  outputStyles: "output-styles",
  settings: "settings.json",
  workflows: "workflows",
};

export function hasManifest(root: string): boolean {
  return exists(join(root, PLUGIN_FILE));
}

/** A plugin may do without a manifest. Only a plugin has these files. */
export function isPlugin(root: string): boolean {
  return [PLUGIN_FILE, "hooks/hooks.json", EXTRAS.lspServers]
    .some((path) => exists(join(root, path)));
}

export function readManifest(root: string): Record<string, unknown> {
  return readJsonObject(join(root, PLUGIN_FILE));
}

/** The paths inside `root` that a value of plugin.json names. It may be one path or a list. */
export function declaredPaths(root: string, value: unknown): string[] {
  return [value].flat()
    .filter((path): path is string => typeof path === "string")
    .map((path) => join(root, path))
    .filter((path) => isInside(path, root));
}

/** The files with a plugin's hooks, servers or language servers, less plugin.json itself. */
export function tableFiles(root: string, key: "hooks" | "mcpServers" | "lspServers"): string[] {
  const usual = { hooks: "hooks/hooks.json", mcpServers: ".mcp.json", lspServers: ".lsp.json" };
  const files = [join(root, usual[key]), ...declaredPaths(root, readManifest(root)[key])];
  return [...new Set(files)].filter((path) => path.endsWith(".json"));
}

/** The tables in those files and in plugin.json. Each lies under `key`, or is the whole value. */
export function readTables(
  root: string,
  key: Parameters<typeof tableFiles>[1],
): Record<string, unknown>[] {
  const inline = [readManifest(root)[key]].flat();
  return [...tableFiles(root, key).map(readJsonObject), ...inline].filter(isObject)
    .map((table) => Object(table[key] ?? table));
}

/** The names of the plugins that it needs. */
export function dependenciesOf(root: string): string[] {
  return [readManifest(root).dependencies ?? []].flat()
    .map((needed) => String(isObject(needed) ? needed.name : needed).split("@")[0]);
}

/** The names of the plugins that a settings file switches on. */
export function enabledPlugins(settings: Record<string, unknown>): string[] {
  return Object.entries(settings.enabledPlugins ?? {}).filter(([, isOn]) => isOn)
    .map(([id]) => id.split("@")[0]);
}

export function pluginHooks(root: string): PackContents["hooks"] {
  const { description: _, $schema: __, ...byEvent } = mergeSettings(...readTables(root, "hooks"));
  return checkHooks(byEvent, root);
}

/** Of two with one name, the later counts. A plugin's options have their defaults. */
export function pluginServers(root: string): McpServers {
  const options = Object(readManifest(root).userConfig);
  const withDefaults = (text: string): string =>
    text.replace(/\$\{user_config\.(\w+)\}/g, (whole, name) => {
      const { default: value, required } = options[name] ?? { required: true };
      return String(value ?? (required ? whole : ""));
    });
  const servers = checkServers(Object.assign({}, ...readTables(root, "mcpServers")), root);
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => [name, mapTexts(server, withDefaults)]),
  );
}

export function extrasOf(root: string): string[] {
  const manifest = readManifest(root);
  const keys = { ...Object(manifest.experimental), ...manifest };
  return Object.keys(EXTRAS).filter((key) => key in keys || exists(join(root, EXTRAS[key])))
    .map((key) => `extra:${key}`);
}

/** Of two with one name, the first counts. */
function placeSkills(root: string, listed: readonly string[]): Skill[] {
  const folders = [join(root, "skills"), ...declaredPaths(root, readManifest(root).skills)];
  const atTop = exists(join(root, "SKILL.md")) ? [readSkill(root)] : [];
  const found = [...folders.flatMap(packSkillsIn), ...atTop]
    .map((skill) => skill.folder === root ? { ...skill, name: skill.declaredName } : skill)
    // The CLI does not list a skill that only the model may call.
    .filter(({ name, listed: isListed }) => listed.includes(name) || !isListed);
  return found.filter((skill) => found.find(({ name }) => name === skill.name) === skill);
}

/** Finds the file of each command or subagent, by its path or by the name in its front matter. */
function placePrompts(
  root: string,
  key: "commands" | "agents",
  listed: readonly string[],
): Record<string, string> {
  const declared = readManifest(root)[key];
  const byName = Object.entries(isObject(declared) ? declared : {})
    .flatMap(([name, entry]) =>
      declaredPaths(root, Object(entry).source).map((file) => [name, file])
    );
  const files = declaredPaths(root, declared ?? key).flatMap((path) =>
    isFolder(path) ? Object.entries(markdownIn(path)) : [[basename(path, ".md"), path]]
  );
  const placed = [...files, ...byName].filter(([, file]) => exists(file)).map(([name, file]) => {
    const own = textOf(splitFrontMatter(readUserText(file)), "name");
    const names = [name, own && name.replace(/[^:]*$/, () => own)];
    return [names.find((one) => one && listed.includes(one)), file];
  });
  return Object.fromEntries(placed.filter(([name]) => name));
}

/** The parts that Claude Code reported, each with its file. */
export function readPlugin(root: string, report: PluginReport): PackContents {
  const listed = report.commands.flat();
  const skills = placeSkills(root, listed);
  const commands = placePrompts(root, "commands", listed);
  const agents = placePrompts(root, "agents", report.agents);
  const hooks = pluginHooks(root);
  const isPlaced = (name: string): boolean =>
    Object.hasOwn(commands, name) || skills.some((skill) => skill.name === name);
  const loaded = [...Object.values(commands), ...Object.values(agents)];
  const unloaded = ["commands", "agents"]
    .flatMap((folder) => Object.values(markdownIn(join(root, folder))))
    .filter((file) => !loaded.includes(file)).map((file) => relative(root, file));
  const bundles = declaredPaths(root, readManifest(root).mcpServers)
    .filter((path) => !path.endsWith(".json"));
  return {
    ...NO_CONTENTS,
    pluginName: String(readManifest(root).name),
    skills,
    commands,
    agents,
    hooks,
    mcpServers: pluginServers(root),
    serverBundles: bundles.map((path) => basename(path)),
    pluginOnly: [
      ...extrasOf(root),
      ...report.commands.filter((names) => !names.some(isPlaced)).map(([one]) => `command:${one}`),
      ...report.agents.filter((name) => !(name in agents)).map((name) => `subagent:${name}`),
      ...[...new Set(report.hookEvents)].filter((event) => !(event in hooks)).map((event) =>
        `hook:${event}`
      ),
    ],
    leftOut: unloaded,
  };
}

/** The events with a hook that the CLI passed over in silence, as it does one of an unknown type. */
export function droppedHooks(hooks: PackContents["hooks"], { hookEvents }: PluginReport): string[] {
  return Object.keys(hooks).filter((event) => {
    // The CLI may list hooks that do the same as one.
    const distinct = new Set(
      hooks[event].flatMap((group) => group.hooks)
        .map(({ type, command, args, prompt, url }) =>
          JSON.stringify([type, command, args, prompt, url])
        ),
    );
    return hookEvents !== null && hookEvents.filter((one) => one === event).length < distinct.size;
  });
}
