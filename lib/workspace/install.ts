import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { SetupSpec } from "../bench/task_schema.ts";
import { capture } from "../sandbox/capture.ts";
import {
  basicEnvironment,
  type Environment,
  NETWORK_VARIABLES,
  pickVariables,
} from "../system/environment.ts";
import { BlockedError } from "../system/errors.ts";
import { copyFiles, isFolder, makeFolder, namesIn } from "../system/files.ts";
import { git } from "../system/git.ts";
import { npmTool } from "../system/npm_tool.ts";
import { homeFolder, tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines, runTool } from "../system/shell.ts";
import type { BenchSandbox } from "./bench_sandbox.ts";
import { checkOutSubmodules } from "./submodules.ts";
import { imageSandbox } from "./image/task_image.ts";

export const STORE_VARIABLE = "npm_config_store_dir";
const INSTALL_SECONDS = 1800;
const REGISTRY_VARIABLES = [
  ...NETWORK_VARIABLES,
  "npm_config_registry",
  "NPM_CONFIG_REGISTRY",
  "PIP_INDEX_URL",
  "PIP_EXTRA_INDEX_URL",
  "PIP_NO_INDEX",
  "PIP_FIND_LINKS",
  "UV_DEFAULT_INDEX",
  "UV_INDEX_URL",
  "UV_FIND_LINKS",
  "GOPROXY",
  "GOPRIVATE",
  "GOSUMDB",
  "GONOSUMDB",
];

export interface InstallSource {
  gitDir: string;
  commit: string;
  /** Given when the worker chose the dependencies: the install is then worker code. */
  untrusted?: BenchSandbox;
}

export interface InstallPlace {
  root: string;
  store: string;
}

/** The node_modules of the task's pinned tools, if it has any. */
export async function toolModules(task: Task): Promise<string[]> {
  if (Object.keys(task.tools).length === 0) return [];
  return [join(await npmTool(task.tools), "node_modules")];
}

/** It says where the user's registry is. */
function copyNpmrc(home: string): void {
  const hasOne = isFolder(homeFolder()) && namesIn(homeFolder()).includes(".npmrc");
  if (hasOne) copyFiles(homeFolder(), home, [".npmrc"]);
}

/** The certificates, and the registries that are folders on this machine. */
function pathsNamedIn(variables: Environment): string[] {
  return Object.values(variables)
    .flatMap((value) => [value, ...value.split(/[\s,|]+/)])
    .map((word) => word.replace(/^file:\/\//, ""))
    .filter((word) => word.startsWith("/"));
}

async function runSetup(
  task: Task,
  { root, store }: InstallPlace,
  untrusted?: BenchSandbox,
): Promise<{ code: number; output: string }> {
  const sandbox = await imageSandbox(task) ?? untrusted;
  using scratch = tempFolder();
  const home = makeFolder(join(scratch.path, "home"));
  const tmp = makeFolder(join(scratch.path, "tmp"));
  const tools = await toolModules(task);
  const bins = tools.map((modules) => join(modules, ".bin"));
  const basics = basicEnvironment({ home, tmp, bins });
  const own = { [STORE_VARIABLE]: makeFolder(store), CI: "1" };
  const argv = ["/bin/sh", "-c", (task.setup as SetupSpec).command];
  if (!sandbox) {
    const ran = await runTool(argv, { cwd: root, env: { PATH: basics.PATH, ...own } });
    return { code: ran.code, output: ran.stdout + ran.stderr };
  }
  copyNpmrc(home);
  const registries = pickVariables(REGISTRY_VARIABLES);
  const env = { ...basics, ...registries, ...own };
  const access = {
    write: [root, store, home, tmp],
    read: [...tools, ...untrusted?.expose ?? [], ...pathsNamedIn(registries)],
    hide: untrusted?.hide ?? [],
    network: true,
  };
  return await capture({ argv, cwd: root, env, sandbox, access }, { seconds: INSTALL_SECONDS });
}

/** Checks the commit out into `place.root`, and runs the task's set-up command there. */
export async function install(
  task: Task,
  source: InstallSource,
  place: InstallPlace,
): Promise<void> {
  using scratch = tempFolder();
  const { command } = task.setup as SetupSpec;
  announce(`Installing the dependencies of ${task.name} into the cache (once): ${command}`);
  const checkOut = [`--work-tree=${place.root}`, "read-tree", "--reset", "-u", source.commit];
  await git(source.gitDir, checkOut, { env: { GIT_INDEX_FILE: join(scratch.path, "index") } });
  await checkOutSubmodules(task, place.root);
  const { code, output } = await runSetup(task, place, source.untrusted);
  if (code === 0) return;
  const cause = lastLines(output, 15);
  throw new BlockedError(`the set-up of ${task.name} failed: ${command}\n${cause}`);
}
