import { dirname, join } from "@std/path";
import type { PackSource } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import {
  copyFiles,
  isFolder,
  isInside,
  makeFolder,
  realPath,
  remove,
  statOf,
  walk,
  writeJson,
} from "../system/files.ts";
import { readJsonObject, skillsIn } from "./contents.ts";
import { MARKETPLACE_FILE } from "./marketplace.ts";
import { mergeSettings } from "./merge_settings.ts";
import { declaredPaths, PLUGIN_FILE } from "./plugin.ts";

/** Plugins of one marketplace share files through links, which would dangle in a copy of one. */
function copySharedFiles(paths: { whole: string; plugin: string; copy: string }): void {
  for (const path of walk(paths.copy)) {
    const target = realPath(join(paths.plugin, path));
    const isShared = isInside(target, paths.whole) && !isInside(target, paths.plugin);
    if (!isShared || statOf(target) === null) continue;
    const link = join(paths.copy, path);
    remove(link);
    makeFolder(dirname(link));
    if (isFolder(target)) copyFiles(target, link);
    else Deno.copyFileSync(target, link);
  }
}

/** Plugins that share a marketplace's root each have only the skills that they list. */
function keepListedSkills(folder: string, listed: unknown): void {
  const wanted = declaredPaths(folder, listed);
  if (wanted.length === 0) return;
  for (const skill of skillsIn(join(folder, "skills"))) {
    const isOurs = isInside(realPath(dirname(skill.folder)), realPath(folder));
    if (isOurs && !wanted.some((path) => isInside(skill.folder, path))) remove(skill.folder);
  }
}

/** Copies into `folder` the part of a whole source that `path` and `plugin` make a pack of. */
export function extractPack(whole: string, { path, plugin }: PackSource, folder: string): void {
  const from = realPath(join(whole, path ?? ""));
  if (!isFolder(from) || !isInside(from, realPath(whole))) {
    throw new UsageError(`the source has no folder ${path}. Check the path, and the version.`);
  }
  copyFiles(from, makeFolder(folder));
  copySharedFiles({ whole: realPath(whole), plugin: from, copy: folder });
  if (plugin === undefined) return;
  if (path === undefined) keepListedSkills(folder, plugin.skills);
  const manifest = join(folder, PLUGIN_FILE);
  const own = readJsonObject(manifest);
  if (!isInside(realPath(dirname(manifest)), realPath(folder))) remove(dirname(manifest));
  remove(join(folder, MARKETPLACE_FILE));
  writeJson(manifest, mergeSettings(plugin, own));
}
