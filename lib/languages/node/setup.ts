import { dirname, join } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { parseLine } from "../../system/lines.ts";
import type { Trees } from "../language.ts";
import type { SetupSpec } from "../toolchain.ts";

export interface Manifest {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  packageManager?: string;
  workspaces?: unknown;
}

export const INSTALL_FILES = [
  "**/package.json",
  "package-lock.json",
  "npm-shrinkwrap.json",
  ".npmrc",
  "pnpm-lock.yaml",
  "pnpm-workspace.yaml",
  "yarn.lock",
  ".yarnrc.yml",
];

export const LOCK_FILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
];

interface PackageManager {
  name: string;
  tools?: Record<string, string>;
  env?: Record<string, string>;
  install: string;
}

export async function readManifest(tree: Tree): Promise<Manifest | undefined> {
  return parseLine(await tree.read("package.json"));
}

export function packagesOf(manifest: Manifest): string[] {
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
}

function npm(tree: Tree): PackageManager {
  const locks = ["package-lock.json", "npm-shrinkwrap.json"];
  const isLocked = locks.some((lock) => tree.paths.includes(lock));
  const verb = isLocked ? "ci" : "install --no-package-lock";
  return { name: "npm", install: `npm ${verb} --ignore-scripts --no-audit --no-fund` };
}

async function pnpm(tree: Tree, version: string | undefined): Promise<PackageManager> {
  const isOldLock = /^lockfileVersion: '?6/.test(await tree.read("pnpm-lock.yaml"));
  const lockFlag = tree.paths.includes("pnpm-lock.yaml") ? "--frozen-lockfile" : "--no-lockfile";
  return {
    name: "pnpm",
    tools: { pnpm: version ?? (isOldLock ? "8.15.9" : "10.34.10") },
    install: `pnpm install ${lockFlag} --ignore-scripts`,
  };
}

async function yarn(tree: Tree, version: string | undefined): Promise<PackageManager> {
  const hasModernLock = /^__metadata:/m.test(await tree.read("yarn.lock"));
  const isModern = hasModernLock || parseInt(version ?? "1") > 1;
  if (!isModern) {
    return {
      name: "yarn",
      tools: { yarn: version ?? "1.22.22" },
      install: "yarn install --frozen-lockfile --ignore-scripts",
    };
  }
  // Yarn's default linker, Plug'n'Play, leaves no node_modules to cache.
  return {
    name: "yarn",
    tools: { "@yarnpkg/cli-dist": version ?? "4.9.2" },
    env: { YARN_NODE_LINKER: "node-modules" },
    install: "YARN_NODE_LINKER=node-modules yarn install --immutable --mode=skip-build",
  };
}

function managerByFiles(tree: Tree): string {
  const ownFiles = ["pnpm-lock.yaml", "pnpm-workspace.yaml"];
  if (ownFiles.some((file) => tree.paths.includes(file))) return "pnpm";
  return tree.paths.includes("yarn.lock") ? "yarn" : "npm";
}

/** The one that the manifest declares, or else the one whose own files are there. */
export async function packageManager(tree: Tree, manifest: Manifest): Promise<PackageManager> {
  const [, declared, version] = /^(\w+)@(\d+\.\d+\.\d+)/.exec(manifest.packageManager ?? "") ?? [];
  const name = declared ?? managerByFiles(tree);
  if (name === "pnpm") return await pnpm(tree, version);
  if (name === "yarn") return await yarn(tree, version);
  return npm(tree);
}

function isPackageManifest(path: string): boolean {
  return /(^|\/)package\.json$/.test(path) && !/(node_modules|fixtures?)\//.test(path);
}

export function hasWorkspaces(tree: Tree, manifest: Manifest): boolean {
  return Boolean(manifest.workspaces) || tree.paths.includes("pnpm-workspace.yaml");
}

/** Undefined for a project with nothing to install. */
export function nodeSetup(tree: Tree, manifest: Manifest, install: string): SetupSpec | undefined {
  const isWorkspace = hasWorkspaces(tree, manifest);
  if (packagesOf(manifest).length === 0 && !isWorkspace) return undefined;
  const manifests = isWorkspace ? tree.paths.filter(isPackageManifest) : ["package.json"];
  const folders = manifests.map((path) => join(dirname(path), "node_modules"));
  return { command: install, files: INSTALL_FILES, folders };
}

async function detectedSetup(tree: Tree): Promise<SetupSpec | undefined> {
  const manifest = await readManifest(tree);
  if (!manifest) return undefined;
  const { install } = await packageManager(tree, manifest);
  return nodeSetup(tree, manifest, install);
}

/**
 * Adds a set-up for a project's first dependency, or a node_modules for a workspace's new package.
 */
export async function setupAfter(
  setup: SetupSpec | undefined,
  { base, result }: Trees,
): Promise<SetupSpec | undefined> {
  const [before, after] = await Promise.all([detectedSetup(base), detectedSetup(result)]);
  if (!after) return undefined;
  // A task that leaves the base's dependencies out does so on purpose.
  if (!setup) return before ? undefined : after;
  if (!setup.folders.includes("node_modules")) return undefined;
  const known = [...setup.folders, ...before?.folders ?? []];
  const added = after.folders.filter((folder) => !known.includes(folder));
  return added.length > 0 ? { ...setup, folders: [...setup.folders, ...added] } : undefined;
}
