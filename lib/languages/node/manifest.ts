import { dirname } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { parseLine } from "../../system/lines.ts";
import { askTool } from "../package_manager.ts";
import { TOP } from "../project_folder.ts";

export const PACKAGE_TABLES = ["dependencies", "devDependencies", "optionalDependencies"] as const;

export interface Manifest
  extends Partial<Record<typeof PACKAGE_TABLES[number], Record<string, string>>> {
  name?: string;
  version?: string;
  scripts?: Record<string, string>;
  engines?: { node?: string };
  packageManager?: string;
  workspaces?: unknown;
}

export async function readManifest(tree: Tree): Promise<Manifest | undefined> {
  return parseLine(await tree.read("package.json"));
}

export function packagesOf(manifest: Manifest): string[] {
  return PACKAGE_TABLES.flatMap((table) => Object.keys(manifest[table] ?? {}));
}

export function hasWorkspaces(tree: Tree, manifest: Manifest): boolean {
  return Boolean(manifest.workspaces) || tree.paths.includes("pnpm-workspace.yaml");
}

function isPackageManifest(path: string): boolean {
  return /(^|\/)package\.json$/.test(path) && !/(node_modules|fixtures?)\//.test(path);
}

/** The manifests that an install at the top of `tree` may read, by their folders. */
export async function manifestsIn(tree: Tree): Promise<Map<string, Manifest>> {
  const top = await readManifest(tree);
  if (!top) return new Map();
  const manifests = new Map([[TOP, top]]);
  for (const path of hasWorkspaces(tree, top) ? tree.paths.filter(isPackageManifest) : []) {
    manifests.set(dirname(path), parseLine(await tree.read(path)) ?? {});
  }
  return manifests;
}

/** Says so if a package wants another Node than this machine's. */
export async function unmetEngine({ name, engines }: Manifest): Promise<string[]> {
  if (typeof engines?.node !== "string") return [];
  const { default: semver } = await import("semver");
  const version = (await askTool(["node", "--version"])).trim();
  if (version === "" || semver.satisfies(version, engines.node)) return [];
  return [
    `${name ?? "the project"} needs Node ${engines.node}, and this machine has ${version}. ` +
    "Put such a Node first on PATH, or give an image that has one.",
  ];
}

/** The folders among `installed` that hold a later release of one of the project's own packages. */
export async function laterReleases(base: Tree, installed: Tree): Promise<string[]> {
  const { default: semver } = await import("semver");
  const folders = [];
  for (const path of base.paths.filter(isPackageManifest)) {
    const own: Manifest = parseLine(await base.read(path)) ?? {};
    if (!semver.valid(own.version)) continue;
    const ending = `/node_modules/${own.name}/package.json`;
    for (const copy of installed.paths.filter((path) => `/${path}`.endsWith(ending))) {
      const { version }: Manifest = parseLine(await installed.read(copy)) ?? {};
      if (semver.valid(version) && semver.gt(version, own.version)) folders.push(dirname(copy));
    }
  }
  return folders;
}
