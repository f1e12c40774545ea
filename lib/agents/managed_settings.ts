import { join } from "@std/path";
import { mergeSettings } from "../packs/merge_settings.ts";
import { exists, realPath, walk } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { hashValue } from "../system/hash.ts";
import { secretsIn, SHORTEST_SECRET } from "../system/secrets.ts";
import type { Agent, ManagedSource } from "./agent.ts";
import { parseSettings, type SettingsObject } from "./settings_file.ts";

export interface ManagedSettings {
  paths: string[];
  /** Of the files' names and content. */
  hash: string;
  /** The JSON and TOML files, merged. */
  settings: SettingsObject;
}

interface ManagedFile {
  name: string;
  path: string;
  text: string;
  /** Empty for a file that is neither JSON nor TOML. */
  settings: SettingsObject;
}

function readManagedFiles({ folders, files }: ManagedSource): Promise<ManagedFile[]> {
  const found = folders
    .flatMap((folder) => walk(folder).map((name) => ({ name, path: join(folder, name) })))
    .filter(({ name, path }) => files.test(name) && exists(path));
  return Promise.all(found.map(async (file) => {
    const text = readUserText(file.path);
    return { ...file, text, settings: await parseSettings(file.path, text) ?? {} };
  }));
}

/** Null on a machine that has none. */
export async function readManagedSettings(source: ManagedSource): Promise<ManagedSettings | null> {
  const found = await readManagedFiles(source);
  if (found.length === 0) return null;
  return {
    paths: found.map(({ path }) => path),
    hash: hashValue(found.map(({ name, text }) => [name, text])),
    settings: mergeSettings(...found.map(({ settings }) => settings)),
  };
}

function holdsLogin(settings: object): boolean {
  return Object.entries(settings).some(([name, value]) =>
    typeof value === "string"
      ? secretsIn({ [name]: value }).some(({ length }) => length >= SHORTEST_SECRET)
      : holdsLogin(Object(value))
  );
}

/** The files of these agents that hold a login, by their real paths. Sandboxes hide them. */
export async function managedLogins(agents: readonly Agent[]): Promise<ManagedFile[]> {
  const files = await Promise.all(agents.map(({ managed }) =>
    // A file that we cannot read is reported when its own agent is to run.
    managed ? readManagedFiles(managed).catch(() => []) : []
  ));
  return files.flat().filter(({ settings }) => holdsLogin(settings))
    .map((file) => ({ ...file, path: realPath(file.path) }));
}
