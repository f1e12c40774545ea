import { join } from "@std/path";
import { isInside } from "../../system/files.ts";
import type { Tree } from "../../system/git/tree.ts";
import { shellWord } from "../../system/text.ts";
import { valueAt } from "../config_files.ts";
import type { TestedChange, Trees } from "../language.ts";
import { TOP } from "../project_folder.ts";
import type { Setups, SetupSpec } from "../toolchain.ts";
import { isLocked, LOCK_FILES, type Manager, managerOf } from "./managers.ts";
import {
  hasWorkspaces,
  manifestsIn,
  PACKAGE_TABLES,
  packagesOf,
  readManifest,
} from "./manifest.ts";

export const INSTALL_FILES = [
  "**/package.json",
  ...LOCK_FILES,
  ".npmrc",
  "pnpm-workspace.yaml",
  ".yarnrc.yml",
  "bunfig.toml",
  "patches/**",
];

/** The version that `catalog:` or `catalog:NAME` stands for. Any other stands for itself. */
async function withoutCatalog(name: string, version: string, tree: Tree): Promise<string> {
  if (!version.startsWith("catalog:")) return version;
  const { parse } = await import("yaml");
  const catalog = version.slice("catalog:".length);
  const key = catalog ? ["catalogs", catalog, name] : ["catalog", name];
  const manifest = await readManifest(tree);
  const places = [parse(await tree.read("pnpm-workspace.yaml")), manifest, manifest?.workspaces];
  return String(places.map((place) => valueAt(place, ...key)).find(Boolean) ?? version);
}

/** Steps that write the packages which the change adds or upgrades into the base's manifests. */
async function listAdded({ base, result }: Trees): Promise<string[]> {
  const [before, after] = await Promise.all([base, result].map(manifestsIn));
  const newPackages = [...after].filter(([folder]) => !before.has(folder)).map(([, it]) => it.name);
  const steps = [];
  for (const [folder, manifest] of after) {
    // A new package of a workspace is the worker's to make. It finds what the top has installed.
    const place = before.has(folder) ? folder : TOP;
    const old = before.get(place) ?? {};
    const settings = [];
    for (const table of PACKAGE_TABLES) {
      for (const [name, version] of Object.entries(manifest[table] ?? {})) {
        const oldTable = PACKAGE_TABLES.find((table) => old[table]?.[name] !== undefined);
        const [, local] = /^(?:file|link):(.*)/.exec(version) ?? [];
        const isSolution = newPackages.includes(name) ||
          local && !base.paths.some((path) => isInside(path, join(place, local)));
        if (isSolution || oldTable && old[oldTable]![name] === version) continue;
        const wanted = await withoutCatalog(name, version, result);
        settings.push(shellWord(`${oldTable ?? table}[${name}]=${wanted}`));
      }
    }
    if (settings.length === 0) continue;
    steps.push(`npm --prefix ${shellWord(place)} pkg set ${settings.join(" ")}`);
  }
  return steps;
}

/** Where an install puts its packages. None for a project with nothing to install. */
async function moduleFolders(tree: Tree): Promise<string[]> {
  const manifests = await manifestsIn(tree);
  const top = manifests.get(TOP);
  if (!top || packagesOf(top).length === 0 && !hasWorkspaces(tree, top)) return [];
  return [...manifests.keys()].map((folder) => join(folder, "node_modules"));
}

/** The install of the base, with what the change adds. What no lock file pins is as of its date. */
export async function nodeSetups(change: TestedChange, manager: Manager): Promise<Setups> {
  const { base, date } = change;
  const added = await listAdded(change);
  const known = await moduleFolders(base);
  if (known.length === 0 && added.length === 0) return {};
  const folders = known.length > 0 ? known : ["node_modules"];
  const setupWith = (...flags: string[]): SetupSpec => ({
    command: [...added, [manager.install, ...flags].join(" ")].join(" && "),
    files: INSTALL_FILES,
    folders,
  });
  const isPinned = isLocked(base) && added.length === 0;
  const asOf = date && !isPinned && manager.asOf ? [manager.asOf(date)] : [];
  const { noScripts } = manager;
  const ofToday = { setup: setupWith(noScripts), instead: "has today's packages, with no scripts" };
  return {
    setup: setupWith(...asOf),
    fallbacks: [
      { setup: setupWith(...asOf, noScripts), instead: "runs no install scripts" },
      ...asOf.length > 0 ? [ofToday] : [],
    ],
  };
}

/** Adds a set-up for a project's first dependency, or a node_modules for a workspace's new package. */
export async function setupAfter(
  setup: SetupSpec | undefined,
  { base, result }: Trees,
): Promise<SetupSpec | undefined> {
  const [before, after] = await Promise.all([base, result].map(moduleFolders));
  if (after.length === 0) return undefined;
  if (!setup) {
    // A task that leaves the base's dependencies out does so on purpose.
    if (before.length > 0) return undefined;
    const { install } = await managerOf(result, await readManifest(result) ?? {});
    return { command: install, files: INSTALL_FILES, folders: after };
  }
  if (!setup.folders.includes("node_modules")) return undefined;
  const added = after.filter((folder) => ![...setup.folders, ...before].includes(folder));
  return added.length > 0 ? { ...setup, folders: [...setup.folders, ...added] } : undefined;
}
