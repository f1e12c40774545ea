import { basename, dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { SetupSpec } from "../bench/task_schema.ts";
import { cachedFolder } from "../system/cache.ts";
import { capture } from "../sandbox/capture.ts";
import {
  basicEnvironment,
  CA_VARIABLES,
  NETWORK_VARIABLES,
  pickVariables,
} from "../system/environment.ts";
import { BlockedError } from "../system/errors.ts";
import {
  copyFiles,
  exists,
  isFolder,
  isInside,
  makeFolder,
  namesIn,
  remove,
  walk,
  writeJson,
} from "../system/files.ts";
import { git, gitList } from "../system/git.ts";
import { globMatcher } from "../system/globs.ts";
import { hashValue } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";
import { npmTool } from "../system/npm_tool.ts";
import { cachePath, homeFolder, tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines, runTool } from "../system/shell.ts";
import type { BenchSandbox } from "./bench_sandbox.ts";
import { scriptSandbox } from "./script_sandbox.ts";

/** Installed once, in the cache, and never written to again. */
export interface Dependencies {
  /** The folder that the install ran in; it holds `folders`. */
  root: string;
  folders: string[];
  /** The package store that the install used. */
  store: string;
  /** Files in which the installer wrote one of those two paths. */
  located: string[];
}

export const STORE_VARIABLE = "npm_config_store_dir";
const INSTALL_SECONDS = 1800;
const MANIFEST_KEYS = /dependencies|overrides|resolutions|workspaces|^pnpm$/i;

/** The node_modules of the task's pinned tools, if it has any. */
export async function toolModules(task: Task): Promise<string[]> {
  return Object.keys(task.tools).length > 0
    ? [join(await npmTool(task.tools), "node_modules")]
    : [];
}

/** The archives and folders of the repo that a list of dependencies names. An install copies them. */
function localPackages(path: string, text: string): string[] {
  const named = basename(path) === "package.json"
    ? /"file:([^"]+)"/g
    : /(?:^|\bfile:)(\.\.?\/[^\s"']+)/gm;
  return [...text.matchAll(named)].map(([, target]) => join(dirname(path), target));
}

/** What decides the install. An edit to the scripts of a package.json does not. */
export async function dependencyKey(
  setup: SetupSpec,
  source: { gitDir: string; commit: string },
): Promise<string> {
  const matches = globMatcher(setup.files);
  const entries = (await gitList(source.gitDir, ["ls-tree", "-r", "-z", source.commit]))
    .map((entry) => entry.split("\t"));
  const parts = [];
  for (const [head, path] of entries.filter(([, path]) => matches(path))) {
    const listsPackages = /(^|\/)package\.json$|\.(txt|toml)$/.test(path);
    const text = listsPackages
      ? await git(source.gitDir, ["cat-file", "blob", head.split(" ")[2]])
      : "";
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

/** Installers record absolute paths in their launchers and bookkeeping. */
function filesThatName(
  root: string,
  folders: readonly string[],
  paths: readonly string[],
): string[] {
  const suspect =
    /(^|\/)(\.?bin\/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*|[^/]+\.pth|__editable__[^/]*|pyvenv\.cfg)$/;
  return folders.flatMap((folder) => walk(join(root, folder)).map((path) => `${folder}/${path}`))
    .filter((path) => {
      if (!suspect.test(path)) return false;
      const info = Deno.lstatSync(join(root, path));
      if (!info.isFile || info.size > 1 << 20) return false;
      const text = Deno.readTextFileSync(join(root, path));
      return !text.includes("\0") && paths.some((named) => text.includes(named));
    });
}

function keepOnly(root: string, folders: readonly string[], below = ""): void {
  for (const name of namesIn(join(root, below))) {
    const path = join(below, name);
    if (folders.includes(path)) continue;
    const leadsOn = folders.some((folder) => isInside(folder, path)) &&
      Deno.lstatSync(join(root, path)).isDirectory;
    if (leadsOn) keepOnly(root, folders, path);
    else remove(join(root, path));
  }
}

export interface InstallSource {
  gitDir: string;
  commit: string;
  /** Given when the worker chose the dependencies: the install is then worker code. */
  untrusted?: BenchSandbox;
}

async function install(
  task: Task,
  source: InstallSource,
  place: { root: string; store: string },
): Promise<void> {
  using scratch = tempFolder();
  const { command } = task.setup as SetupSpec;
  announce(`Installing the dependencies of ${task.name} into the cache (once): ${command}`);
  const index = { GIT_INDEX_FILE: join(scratch.path, "index") };
  await git(source.gitDir, [
    `--work-tree=${place.root}`,
    "read-tree",
    "--reset",
    "-u",
    source.commit,
  ], { env: index });
  const tools = await toolModules(task);
  const [home, tmp] = ["home", "tmp"].map((name) => makeFolder(join(scratch.path, name)));
  const basics = basicEnvironment({
    home,
    tmp,
    bins: tools.map((modules) => join(modules, ".bin")),
  });
  const own = { [STORE_VARIABLE]: makeFolder(place.store), CI: "1" };
  const argv = ["/bin/sh", "-c", command];
  let result;
  if (source.untrusted) {
    const sandbox = source.untrusted;
    const { hide, expose } = sandbox;
    if (isFolder(homeFolder())) {
      copyFiles(
        homeFolder(),
        home,
        namesIn(homeFolder()).filter((name) => name === ".npmrc"),
      );
    }
    const env = {
      ...basics,
      ...pickVariables([...NETWORK_VARIABLES, "npm_config_registry", "NPM_CONFIG_REGISTRY"]),
      ...own,
    };
    const read = [...tools, ...expose, ...Object.values(pickVariables(CA_VARIABLES))];
    const access = { write: [place.root, place.store, home, tmp], read, hide, network: true };
    result = await capture({ argv, cwd: place.root, env, sandbox, access }, {
      seconds: INSTALL_SECONDS,
    });
  } else {
    const ran = await runTool(argv, { cwd: place.root, env: { PATH: basics.PATH, ...own } });
    result = { code: ran.code, output: ran.stdout + ran.stderr };
  }
  if (result.code !== 0) {
    throw new BlockedError(
      `the set-up of ${task.name} failed: ${command}\n${lastLines(result.output, 15)}`,
    );
  }
}

/** The task's dependencies as of a commit; null if it has no set-up. */
export async function dependenciesFor(
  task: Task,
  source: InstallSource,
): Promise<Dependencies | null> {
  const { setup } = task;
  // A verifier that has nowhere to run must be noticed before anything is spent.
  if (task.container) await scriptSandbox(task);
  if (!setup) return null;
  const key = hashValue([
    await dependencyKey(setup, source),
    task.tools,
    Boolean(source.untrusted),
  ]);
  const placeIn = (folder: string): { root: string; store: string } => ({
    root: join(folder, "root"),
    // What the worker asked for must not be able to alter the packages of other runs.
    store: source.untrusted ? join(folder, "store") : cachePath("package-store"),
  });
  const cached = await cachedFolder(`dependencies/${key}`, async (folder) => {
    const { root, store } = placeIn(folder);
    await install(task, source, { root: makeFolder(root), store });
    keepOnly(root, setup.folders);
    const folders = setup.folders.filter((name) =>
      exists(join(root, name)) && Deno.realPathSync(join(root, name)) === join(root, name)
    );
    writeJson(join(folder, "contents.json"), {
      folders,
      located: filesThatName(root, folders, [root, store]),
    });
  });
  return {
    ...placeIn(cached),
    ...JSON.parse(Deno.readTextFileSync(join(cached, "contents.json"))),
  };
}
