import { join } from "@std/path";
import { mergeSettings } from "../packs/merge_settings.ts";
import { exists, walk } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { hashValue } from "../system/hash.ts";
import type { ManagedSource } from "./agent.ts";
import { parseSettings, type SettingsObject } from "./settings_file.ts";

export interface ManagedSettings {
  paths: string[];
  /** Of the files' names and content. */
  hash: string;
  /** The JSON and TOML files, merged. */
  settings: SettingsObject;
}

/** Null on a machine that has none. */
export async function readManagedSettings(
  { folders, files }: ManagedSource,
): Promise<ManagedSettings | null> {
  const found = folders
    .flatMap((folder) => walk(folder).map((name) => ({ name, path: join(folder, name) })))
    .filter(({ name, path }) => files.test(name) && exists(path))
    .map((file) => ({ ...file, text: readUserText(file.path) }));
  if (found.length === 0) return null;
  const layers = await Promise.all(found.map(({ path, text }) => parseSettings(path, text)));
  return {
    paths: found.map(({ path }) => path),
    hash: hashValue(found.map(({ name, text }) => [name, text])),
    settings: mergeSettings(...layers.map((layer) => layer ?? {})),
  };
}
