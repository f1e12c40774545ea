// Projects that Deno installs and tests.

import { pickVariables } from "../../system/environment.ts";
import type { Tree } from "../../system/git/tree.ts";
import { shellWord } from "../../system/text.ts";
import { configGlobs } from "../config_files.ts";
import type { TestedChange, Trees } from "../language.ts";
import type { PackageManager } from "../package_manager.ts";
import { projectsAround, subtree } from "../project_folder.ts";
import type { Runner } from "../runner.ts";
import type { Setups, SetupSpec, Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { readManifest } from "./manifest.ts";
import { runnerAmong, stepsOf } from "./test_script.ts";

export const DENO_CONFIGS = ["deno.json", "deno.jsonc"];

export const DENO_INSTALL_FILES = ["**/deno.{json,jsonc,lock}", "**/{,*_}deps.{ts,js}"];

/** Deno's cache lies in the work copy, since a check has a fresh home and no network. */
const CACHE = ".deno";

interface DenoConfig {
  tasks?: Record<string, string | { command?: string }>;
  imports?: Record<string, string>;
}

async function readConfig(tree: Tree): Promise<DenoConfig> {
  const { parse } = await import("jsonc-parser");
  const name = DENO_CONFIGS.find((name) => tree.paths.includes(name));
  return Object(name && parse(await tree.read(name)));
}

/** Its tasks, and the scripts of its package.json, which `deno task` runs too. */
async function scriptsOf(tree: Tree): Promise<Record<string, string>> {
  const tasks = Object.entries((await readConfig(tree)).tasks ?? {})
    .map(([name, task]) => [name, typeof task === "string" ? task : task.command ?? "true"]);
  return { ...(await readManifest(tree))?.scripts, ...Object.fromEntries(tasks) };
}

/** The packages and remote modules that the change adds to its imports. */
async function addedImports({ base, result }: Trees): Promise<string[]> {
  const [before, after] = await Promise.all([base, result].map(readConfig));
  const known = Object.values(before.imports ?? {});
  return Object.values(after.imports ?? {})
    .filter((target) => /^(npm|jsr|https?):.*[^/]$/.test(target) && !known.includes(target));
}

async function setupsOf(change: TestedChange): Promise<Setups> {
  const { base, date } = change;
  const added = await addedImports(change);
  // Deno files a package under its registry, so a check must know the user's registries to find it.
  const npmrc = base.paths.includes(".npmrc") ? [] : [".npmrc"];
  function setupWith(...flags: string[]): SetupSpec {
    const deno = (...words: string[]): string =>
      ["deno", words[0], ...flags, ...words.slice(1)].join(" ");
    const steps = [
      `export DENO_DIR="$PWD/${CACHE}"`,
      deno("install", "--frozen=false"),
      ...added.length > 0
        ? [deno("cache", "--frozen=false", ...added.map((it) => shellWord(it)))]
        : [],
      // Code may import packages that no config lists.
      deno("test", "--frozen=false --no-run --no-check --permit-no-files"),
      // The rest of the cache is the project's own code, and tasks from other commits share the result.
      `find ${CACHE} -mindepth 1 -maxdepth 1 ! -name npm ! -name remote -exec rm -rf {} +`,
      ...npmrc.map((file) => `sed -n /registry=/p ~/.npmrc > ${file}`),
    ];
    const files = [...DENO_INSTALL_FILES, "**/package.json", ".npmrc"];
    return { command: steps.join(" && "), files, folders: [CACHE, "node_modules", ...npmrc] };
  }
  if (!date || base.paths.includes("deno.lock") && added.length === 0) {
    return { setup: setupWith() };
  }
  return {
    setup: setupWith(`--min-dep-age=${date.toISOString()}`),
    fallbacks: [{ setup: setupWith(), instead: "has today's packages" }],
  };
}

/** The workspace that holds the tests, or else the nearest project. */
export async function denoFolder(change: TestedChange): Promise<string | undefined> {
  const folders = projectsAround(change, DENO_CONFIGS);
  for (const folder of folders) {
    if ("workspace" in await readConfig(subtree(change.base, folder))) return folder;
  }
  return folders[0];
}

/** For a change as it looks from inside the project's folder. */
export async function denoToolchain(
  change: TestedChange,
  runners: readonly Runner[],
): Promise<Toolchain> {
  const steps = stepsOf({ scripts: await scriptsOf(change.base) });
  const byTask = runnerAmong(steps, { runners });
  const plain = "deno test --allow-all";
  const { first, command, format } = byTask ?? runnerAmong([plain], { runners })!;
  return {
    name: "deno",
    tools: { deno: "2.9.6" },
    env: { DENO_DIR: `$WORK/${CACHE}`, DENO_NO_UPDATE_CHECK: "1" },
    ...await setupsOf(change),
    test: { command: [...first, command].join(" && "), format },
    testCommand: byTask ? "deno task test" : plain,
    typecheck: "deno check",
    allow: ["deno"],
    protect: configGlobs(CONFIG_FILES),
  };
}

/** It reads .npmrc for npm's packages. Only a trial shows where those of JSR are. */
export const jsr: PackageManager = {
  usedBy: /\bdeno\b/,
  configured: () => Promise.resolve({ registries: [], env: pickVariables(["JSR_URL"]) }),
  trial: "deno cache jsr:@std/assert/equals",
};
