// The package managers, and how each installs a project as its developers did.

import type { Tree } from "../../system/git/tree.ts";
import type { Manifest } from "./manifest.ts";
import { stepsOf } from "./test_script.ts";

export interface Manager {
  name: string;
  tools?: Record<string, string>;
  env?: Record<string, string>;
  /** It follows the lock file as far as that fits the manifests. */
  install: string;
  noScripts: string;
  /** The flag that leaves out all that was published after a date. */
  asOf?(date: Date): string;
  /** Runs a script in each package of a workspace that has it. */
  runInEach(script: string): string;
}

/** Each manager's lock files. Of several that a project has, the first decides. */
const LOCKS = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  bun: ["bun.lock", "bun.lockb"],
};

export const LOCK_FILES: string[] = Object.values(LOCKS).flat();

export function isLocked({ paths }: Tree): boolean {
  return LOCK_FILES.some((lock) => paths.includes(lock));
}

function secondsSince(date: Date): string {
  return `($(date +%s) - ${date.getTime() / 1000})`;
}

/** It serves every manager that lists a workspace's packages in package.json. */
function npmInEach(script: string): string {
  return `npm run ${script} --workspaces --include-workspace-root --if-present`;
}

const USUAL = { noScripts: "--ignore-scripts", runInEach: npmInEach };

function npm(): Manager {
  return {
    ...USUAL,
    name: "npm",
    install: "npm install --no-audit --no-fund",
    asOf: (date) => `--before=${date.toISOString()}`,
  };
}

async function pnpm(tree: Tree, version: string | undefined): Promise<Manager> {
  const isOldLock = /^lockfileVersion: '?6/.test(await tree.read("pnpm-lock.yaml"));
  return {
    ...USUAL,
    name: "pnpm",
    tools: { pnpm: version ?? (isOldLock ? "8.15.9" : "10.34.10") },
    install: "pnpm install --no-frozen-lockfile",
    asOf: (date) => `--config.minimum-release-age=$((${secondsSince(date)} / 60))`,
    runInEach: (script) => `pnpm --recursive --include-workspace-root --if-present run ${script}`,
  };
}

async function yarn(tree: Tree, version: string | undefined): Promise<Manager> {
  const hasModernLock = /^__metadata:/m.test(await tree.read("yarn.lock"));
  const isModern = hasModernLock || parseInt(version ?? "1") > 1;
  if (!isModern) {
    return {
      ...USUAL,
      name: "yarn",
      tools: { yarn: version ?? "1.22.22" },
      install: "yarn install",
    };
  }
  // Yarn's default linker, Plug'n'Play, leaves no node_modules to cache.
  return {
    ...USUAL,
    name: "yarn",
    tools: { "@yarnpkg/cli-dist": version ?? "4.9.2" },
    env: { YARN_NODE_LINKER: "node-modules" },
    install: "YARN_NODE_LINKER=node-modules yarn install --no-immutable",
    noScripts: "--mode=skip-build",
  };
}

function bun(version: string | undefined): Manager {
  // Before 1.2, Bun could not report each test.
  const canReport = version !== undefined && !/^(0|1\.[01])\./.test(version);
  return {
    ...USUAL,
    name: "bun",
    tools: { bun: canReport ? version : "1.5.0" },
    install: "bun install",
    asOf: (date) => `--minimum-release-age=$((${secondsSince(date)}))`,
  };
}

function managerByFiles({ paths }: Tree): string | undefined {
  if (paths.includes("pnpm-workspace.yaml")) return "pnpm";
  const locking = Object.entries(LOCKS).find(([, locks]) => locks.some((it) => paths.includes(it)));
  return locking?.[0];
}

/** The one that the manifest declares, or whose own files are there, or that runs the tests. */
export async function managerOf(tree: Tree, manifest: Manifest): Promise<Manager> {
  const [, declared, version] = /^(\w+)@(\d+\.\d+\.\d+)/.exec(manifest.packageManager ?? "") ?? [];
  const name = declared ?? managerByFiles(tree);
  const callsBun = stepsOf(manifest).some((step) => /^bunx? /.test(step));
  if (name === "bun" || !name && (callsBun || tree.paths.includes("bunfig.toml"))) {
    return bun(version);
  }
  const manager = name === "pnpm" || name === "yarn"
    ? await { pnpm, yarn }[name](tree, version)
    : npm();
  return callsBun ? { ...manager, tools: { ...manager.tools, ...bun(undefined).tools } } : manager;
}

/** An install that is held neither to the lock file nor to a date. */
export function unpinned(command: string): string {
  return command
    .replace(/\bnpm (ci|clean-install)\b/g, "npm install")
    .replace(/\b(pnpm\b[^&;|]*) --frozen-lockfile\b/g, "$1 --no-frozen-lockfile")
    .replace(/ --frozen-lockfile\b/g, "")
    .replace(/ --immutable(?= |$)/g, " --no-immutable")
    .replace(/ --(before|min-dep-age)=\S+| --(config\.)?minimum-release-age=\$\(\(.*\)\)/g, "");
}
