import { basename, dirname, join } from "@std/path";
import type { SetupSpec } from "../languages/toolchain.ts";
import { isInside } from "../system/files.ts";
import { treeAt } from "../system/git/tree.ts";
import { globMatcher } from "../system/globs.ts";
import { hashValue } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";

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
    // A package that names its own top folder would be installed anew for every edit.
    for (const local of localPackages(path, text).filter((local) => !isInside(path, local))) {
      parts.push(...entries.filter(([, file]) => isInside(file, local)));
    }
  }
  return hashValue([parts, setup, Deno.build.target]);
}

/** Every check asks for a key, and reading one starts git once for each manifest. */
const knownKeys = new Map<string, string>();

/** A hash of what decides the install. An edit to the scripts of a package.json keeps it. */
export async function dependencyKey(setup: SetupSpec, source: Source): Promise<string> {
  const question = hashValue([setup, source.commit]);
  const key = knownKeys.get(question) ?? await readKey(setup, source);
  knownKeys.set(question, key);
  return key;
}
