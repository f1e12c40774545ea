import { basename, join, relative } from "@std/path";
import type { PackSource } from "../../bench/pack_schema.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, exists, isInside, jsonText, makeFolder } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { tempFolder } from "../../system/places.ts";
import { PLUGIN_FILE, readContents, readJsonObject } from "../contents.ts";
import { extractPack } from "../extract.ts";
import { findPlugin, pluginsIn } from "../marketplace.ts";
import { marketplaceError } from "../require_contents.ts";
import { hashFiles } from "../store.ts";
import { chooseWiring, findOpencodePlugin } from "./choose_wiring.ts";
import type { AddRequest, Draft, DraftPlace } from "./draft.ts";
import { fetchSource } from "./origin.ts";

interface Fetched {
  source: PackSource;
  /** What it calls itself. */
  ownName: string;
}

/** Fills `files` with the source, or with the plugin that it lists. */
async function fetchPack(
  typed: PackSource,
  request: AddRequest,
  { root, files }: DraftPlace,
): Promise<Fetched> {
  using scratch = tempFolder();
  const whole = makeFolder(join(scratch.path, "whole"));
  const source = await fetchSource(typed, whole, { root, from: request.from });
  if (request.plugin === undefined) {
    const plugins = exists(join(whole, PLUGIN_FILE)) ? null : pluginsIn(whole);
    if (plugins) throw marketplaceError(request.source, plugins);
    copyFiles(whole, files);
    const address = (source.git ?? source.npm ?? source.folder) as string;
    const fallback = basename(address.replace(/\/?\.git\/?$/, ""));
    return { source, ownName: readContents(files).pluginName ?? fallback };
  }
  if (pluginsIn(whole) === null) {
    throw new UsageError(`${request.source} is no marketplace. Leave out --plugin.`);
  }
  const plugin = findPlugin(whole, request.plugin);
  if (plugin.source.git || plugin.source.npm) {
    return { source: await fetchSource(plugin.source, files, { root }), ownName: plugin.name };
  }
  extractPack(whole, plugin.source, files);
  return { source: { ...source, ...plugin.source }, ownName: plugin.name };
}

/** A folder in the bench is used where it is. Any other is copied in, so that the bench is whole. */
function folderSource({ folder, plugin }: PackSource, name: string, root: string): PackSource {
  const staysPut = isInside(folder as string, root) && plugin === undefined;
  return { folder: staysPut ? relative(root, folder as string) : `packs/${name}` };
}

/** A pack from git, npm, a folder or a marketplace, with a config that gives it the task. */
export async function draftOther(
  typed: PackSource,
  request: AddRequest,
  place: DraftPlace,
): Promise<Draft> {
  const { root, files } = place;
  const { source, ownName } = await fetchPack(typed, request, place);
  const name = place.nameFor(ownName);
  const { description } = readJsonObject(join(files, PLUGIN_FILE));
  const manifest = jsonText({
    description: typeof description === "string" ? description : undefined,
    source: source.folder ? folderSource(source, name, root) : source,
    wiring: chooseWiring(readContents(files)),
    opencodePlugin: findOpencodePlugin(files),
    hash: hashValue(hashFiles(files)),
  });
  const config = { name, comments: [], text: `{ "packs": [${JSON.stringify(name)}] }` };
  return { name, manifest, configs: [config], needed: {} };
}
