import { basename, dirname, join } from "@std/path";
import type { Manifest } from "../languages/node/manifest.ts";
import type { SetupSpec } from "../languages/toolchain.ts";
import { isInside } from "../system/files.ts";
import { treeAt } from "../system/git/tree.ts";
import { globMatcher } from "../system/globs.ts";
import { hashValue } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";
import { simpleCommands } from "../system/shell_syntax.ts";

/** The keys of a package.json that bear on the install. */
const MANIFEST_KEYS = /dependencies|overrides|resolutions|workspaces|^pnpm$/i;
const LISTS_PACKAGES = /(^|\/)package\.json$|\.(txt|toml)$/;

/** The repo's own archives and folders that a list of dependencies names. */
function localPackages(path: string, text: string): string[] {
  const named = basename(path) === "package.json"
    ? /"file:([^"]+)"/g
    : /(?:^|\bfile:)(\.\.?\/[^\s"']+)/gm;
  return [...text.matchAll(named)].map(([, target]) => join(dirname(path), target));
}

/** A project's own scripts run in the install, and may alter its packages. */
function installScripts(manifest: Manifest): { lines: string[]; words: string[] } {
  const [prepare, ...hooks] = ["prepare", "preinstall", "install", "postinstall"]
    .map((name) => String(manifest.scripts?.[name] ?? ""));
  // `prepare` mostly builds the source, which is not kept.
  const words = hooks.flatMap(simpleCommands).flatMap(({ words }) => words);
  return { lines: [prepare, ...hooks].filter(Boolean), words };
}

interface Source {
  gitDir: string;
  /** A whole id, which stands for the same files in every repo. */
  commit: string;
}

async function readKey(setup: SetupSpec, source: Source): Promise<string> {
  const matches = globMatcher(setup.files);
  const tree = await treeAt(source.gitDir, source.commit);
  const entries = [...tree.entries].map(([path, { mode, id }]) => [`${mode} ${id}`, path]);
  const parts = [];
  for (const [head, path] of entries.filter(([, path]) => matches(path))) {
    const text = LISTS_PACKAGES.test(path) ? await tree.read(path) : "";
    const manifest = basename(path) === "package.json" && parseLine(text);
    parts.push([
      path,
      manifest ? Object.entries(manifest).filter(([key]) => MANIFEST_KEYS.test(key)).sort() : head,
    ]);
    const { lines, words } = installScripts(manifest || {});
    const named = words.map((word) => join(dirname(path), word));
    parts.push(...lines, ...entries.filter(([, file]) => named.includes(file)));
    // A package that names its own top folder would be installed anew for every edit.
    for (const local of localPackages(path, text).filter((local) => !isInside(path, local))) {
      parts.push(...entries.filter(([, file]) => isInside(file, local)));
    }
  }
  return hashValue([parts, setup, Deno.build.target]);
}

/** Every check asks for a key, and reading one starts git once for each manifest. */
const knownKeys = new Map<string, string>();

/** A hash of what decides the install. An edit to the other scripts of a package.json keeps it. */
export async function dependencyKey(setup: SetupSpec, source: Source): Promise<string> {
  const question = hashValue([setup, source.commit]);
  const key = knownKeys.get(question) ?? await readKey(setup, source);
  knownKeys.set(question, key);
  return key;
}
