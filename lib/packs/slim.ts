import { dirname, join, relative } from "@std/path";
import type { PartKind } from "../bench/config_schema.ts";
import { leavesOut } from "../bench/without.ts";
import { UsageError } from "../system/errors.ts";
import {
  copyFiles,
  exists,
  isFolder,
  isInside,
  namesIn,
  realPath,
  remove,
  writeJson,
} from "../system/files.ts";
import { matchName } from "../system/suggest.ts";
import { type PackContents, readJsonObject } from "./contents.ts";
import { isObject } from "./merge_settings.ts";
import { contentsOf, makesItsParts, type Pack } from "./pack.ts";
import { EXTRAS, isPlugin, PLUGIN_FILE, readManifest, tableFiles } from "./plugin.ts";
import { packFiles } from "./source.ts";

const SETTINGS = ".claude/settings.json";

/** The entries of a table, by name, that `without` does not name. */
export function keptOf<T>(
  table: Record<string, T>,
  kind: PartKind,
  without: readonly string[],
): Record<string, T> {
  const kept = Object.entries(table).filter(([name]) => !leavesOut(without, kind, name));
  return Object.fromEntries(kept);
}

/** The files and folders of the skills, commands and subagents that `without` names. */
export function leftOutPaths(contents: PackContents, without: readonly string[]): string[] {
  const skills = contents.skills.map(({ name, folder }) => [name, folder]);
  const byKind = {
    skill: skills,
    command: Object.entries(contents.commands),
    subagent: Object.entries(contents.agents),
  };
  return Object.entries(byKind).flatMap(([kind, entries]) =>
    entries.filter(([name]) => leavesOut(without, kind as PartKind, name)).map(([, path]) => path)
  );
}

/** A link on the way to `path` may lead to files that are not ours to change. */
function requireInside(path: string, root: string): void {
  if (path === root || isInside(realPath(dirname(path)), realPath(root))) return;
  throw new UsageError(
    `${relative(root, path)} cannot be left out, since it lies behind a link that leads out of ` +
      "its pack or repo. Put a copy in place of the link.",
  );
}

export function removeInside(path: string, root: string): void {
  requireInside(path, root);
  remove(path);
}

/** Takes hooks or servers out of a JSON value. They lie under `key`, or are the value itself. */
function keptIn(value: unknown, key: "hooks" | "mcpServers", without: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => keptIn(item, key, without));
  if (!isObject(value)) return value;
  if (Object.hasOwn(value, key)) return { ...value, [key]: keptIn(value[key], key, without) };
  return keptOf(value, key === "hooks" ? "hook" : "mcp", without);
}

/** Leaves a file that has none of the parts as it is. */
export function dropFromFile(
  path: string,
  key: "hooks" | "mcpServers",
  { root, without }: { root: string; without: readonly string[] },
): void {
  const before = readJsonObject(path);
  const after = keptIn(before, key, without);
  if (JSON.stringify(after) === JSON.stringify(before)) return;
  requireInside(path, root);
  writeJson(path, after);
}

/** Takes the extras out of plugin.json, and the paths that are gone, which the CLI would refuse. */
function trimManifest(root: string, extras: readonly string[]): void {
  const plugin = readManifest(root);
  const before = JSON.stringify(plugin);
  const isThere = (item: unknown): boolean => {
    const path = isObject(item) ? item.source : item;
    return typeof path !== "string" || exists(join(root, path));
  };
  for (const key of ["skills", "commands", "agents"].filter((key) => key in plugin)) {
    const declared = plugin[key];
    if (isObject(declared)) {
      plugin[key] = Object.fromEntries(Object.entries(declared).filter(([, one]) => isThere(one)));
    } else if (![declared].flat().every(isThere)) plugin[key] = [declared].flat().filter(isThere);
  }
  for (const key of extras) {
    delete plugin[key];
    delete Object(plugin.experimental)[key];
  }
  if (JSON.stringify(plugin) === before) return;
  requireInside(join(root, PLUGIN_FILE), root);
  writeJson(join(root, PLUGIN_FILE), plugin);
}

function removeExtras(root: string, extras: readonly string[]): void {
  if (isPlugin(root)) { for (const key of extras) removeInside(join(root, EXTRAS[key]), root); }
  if (!extras.includes("settings") || !exists(join(root, SETTINGS))) return;
  requireInside(join(root, SETTINGS), root);
  writeJson(join(root, SETTINGS), { hooks: readJsonObject(join(root, SETTINGS)).hooks });
}

/** Writes a copy of the pack into `folder`, less the parts that `without` names. */
export function writeSlimPack(
  pack: Pack,
  without: readonly string[],
  folder: string,
): void {
  if (pack.install) {
    throw new UsageError(
      `pack ${pack.name} is made by its installer, so it cannot be written as a folder. ` +
        "Use `without` in a config.",
    );
  }
  copyFiles(pack.folder, folder, packFiles(pack.folder));
  // A part that is removed may uncover another of the same name.
  let paths = leftOutPaths(contentsOf(pack, folder), without);
  while (paths.length > 0) {
    // The folder of a skill at the top holds all the others.
    for (const path of paths) removeInside(path === folder ? join(path, "SKILL.md") : path, folder);
    paths = leftOutPaths(contentsOf(pack, folder), without);
  }
  const extras = Object.keys(EXTRAS).filter((key) => leavesOut(without, "extra", key));
  removeExtras(folder, extras);
  trimManifest(folder, extras);
  for (const key of ["hooks", "mcpServers"] as const) {
    const files = [...tableFiles(folder, key), join(folder, PLUGIN_FILE), join(folder, SETTINGS)];
    for (const file of files) dropFromFile(file, key, { root: folder, without });
  }
}

/** The plugin-only parts that remain. A workflow is typed as a command, and goes with its folder. */
function keptPluginOnly({ pluginOnly }: PackContents, without: readonly string[]): string[] {
  const hasWorkflows = pluginOnly.includes("extra:workflows");
  const losesWorkflows = hasWorkflows && leavesOut(without, "extra", "workflows");
  return pluginOnly.filter((part) =>
    !matchName(part, without) && !(losesWorkflows && part.startsWith("command:"))
  );
}

/** What remains of a pack's parts. No file is touched. */
export function keptContents(contents: Pack, without: readonly string[]): Pack {
  return {
    ...contents,
    skills: contents.skills.filter(({ name }) => !leavesOut(without, "skill", name)),
    commands: keptOf(contents.commands, "command", without),
    agents: keptOf(contents.agents, "subagent", without),
    hooks: keptOf(contents.hooks, "hook", without),
    mcpServers: keptOf(contents.mcpServers, "mcp", without),
    settings: leavesOut(without, "extra", "settings") ? {} : contents.settings,
    pluginOnly: keptPluginOnly(contents, without),
  };
}

/** The pack as a run gets it. `folder` must last until the work copy is wired. */
export function slimPack(pack: Pack, without: readonly string[], folder: string): Pack {
  // What an installer made is wired part by part, and never as a folder.
  if (makesItsParts(pack)) return keptContents(pack, without);
  writeSlimPack(pack, without, folder);
  const pluginOnly = keptPluginOnly(pack, without);
  const { leftOut } = pack;
  return { ...pack, ...contentsOf(pack, folder), pluginOnly, leftOut, folder, isSlim: true };
}

export function requireEmpty(folder: string): void {
  if (exists(folder) && (!isFolder(folder) || namesIn(folder).length > 0)) {
    throw new UsageError(`--write: ${folder} is not empty. Give a new folder.`);
  }
}

/** Throws now for what would stop `writeSlimPacks` after the money is spent. */
export function requireWritable(packs: readonly Pack[], folder: string): void {
  requireEmpty(folder);
  if (packs.length === 0) throw new UsageError("--write: the config has no pack. Leave it out.");
  const generated = packs.find(makesItsParts);
  if (generated === undefined) return;
  throw new UsageError(
    `--write: pack ${generated.name} makes its parts as it runs, so there is no folder to slim. ` +
      "Leave --write out, and use `without` in a config.",
  );
}

/** One pack goes into the folder itself, and several into a folder each. */
export function writeSlimPacks(
  packs: readonly Pack[],
  without: readonly string[],
  folder: string,
): void {
  for (const pack of packs) {
    writeSlimPack(pack, without, packs.length === 1 ? folder : join(folder, pack.name));
  }
}
