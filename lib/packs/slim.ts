import { dirname, join, relative } from "@std/path";
import type { PartKind } from "../bench/config_schema.ts";
import { leavesOut } from "../bench/without.ts";
import { UsageError } from "../system/errors.ts";
import { copyFiles, exists, isInside, realPath, remove, writeJson } from "../system/files.ts";
import {
  hookFiles,
  mcpFiles,
  type PackContents,
  PLUGIN_FILE,
  readContents,
  readJsonObject,
} from "./contents.ts";
import { isObject } from "./merge_settings.ts";
import type { Pack } from "./pack.ts";
import { packFiles } from "./source.ts";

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

/** The CLI refuses a plugin whose plugin.json names a path that is gone. */
function dropMissingPaths(root: string): void {
  const path = join(root, PLUGIN_FILE);
  const plugin = readJsonObject(path);
  for (const key of ["skills", "commands", "agents"]) {
    const declared = [plugin[key] ?? []].flat();
    const present = declared.filter((item) => typeof item !== "string" || exists(join(root, item)));
    if (present.length === declared.length) continue;
    plugin[key] = present;
    requireInside(path, root);
    writeJson(path, plugin);
  }
}

/** Writes a copy of the pack into `folder`, less the parts that `without` names. */
export function writeSlimPack(
  pack: Pick<Pack, "name" | "folder" | "install">,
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
  let paths = leftOutPaths(readContents(folder), without);
  while (paths.length > 0) {
    for (const path of paths) removeInside(path, folder);
    paths = leftOutPaths(readContents(folder), without);
  }
  dropMissingPaths(folder);
  const place = { root: folder, without };
  for (const file of hookFiles(folder)) dropFromFile(file, "hooks", place);
  for (const file of mcpFiles(folder)) dropFromFile(file, "mcpServers", place);
}

function keptContents(contents: PackContents, without: readonly string[]): Partial<PackContents> {
  return {
    skills: contents.skills.filter(({ name }) => !leavesOut(without, "skill", name)),
    commands: keptOf(contents.commands, "command", without),
    agents: keptOf(contents.agents, "subagent", without),
    hooks: keptOf(contents.hooks, "hook", without),
    mcpServers: keptOf(contents.mcpServers, "mcp", without),
  };
}

/** The pack as a run gets it. `folder` must last until the work copy is wired. */
export function slimPack(pack: Pack, without: readonly string[], folder: string): Pack {
  // What an installer made is wired part by part, and never as a folder.
  if (pack.install || pack.registers) return { ...pack, ...keptContents(pack, without) };
  writeSlimPack(pack, without, folder);
  return { ...pack, ...readContents(folder), folder, isSlim: true };
}
