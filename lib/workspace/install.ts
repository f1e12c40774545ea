import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { type Manifest, unmetEngine } from "../languages/node/manifest.ts";
import type { SetupSpec } from "../languages/toolchain.ts";
import { type Installed, networkHint, runInstall } from "../sandbox/installer.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { BlockedError } from "../system/errors.ts";
import { makeFolder, readTextIfAny } from "../system/files.ts";
import { writeTree } from "../system/git/repo.ts";
import { parseLine } from "../system/lines.ts";
import { npmTool } from "../system/npm_tool.ts";
import { announce } from "../system/progress.ts";
import { firstError } from "../system/shell.ts";
import { shellWord } from "../system/text.ts";
import { taskSandbox } from "./image/task_image.ts";
import { checkOutSubmodules } from "./submodules.ts";

export const STORE_VARIABLE = "npm_config_store_dir";

export class SetupError extends BlockedError {
  constructor(message: string, readonly hosts: Pick<Installed, "refused" | "down">) {
    super(message + networkHint(hosts));
  }
}

export interface InstallSource {
  gitDir: string;
  commit: string;
  /** The worker chose the dependencies. */
  byWorker?: boolean;
}

export interface InstallPlace {
  root: string;
  store: string;
}

function toolManifest(modules: string, name: string): Manifest {
  return parseLine(readTextIfAny(join(modules, name, "package.json")) ?? "") ?? {};
}

/** A tool such as Bun puts its program in place with an install script. That runs in the sandbox. */
async function runInstallScripts(task: Task, folder: string, sandbox: BenchSandbox): Promise<void> {
  const steps = Object.keys(task.tools).flatMap((name) => {
    const { scripts = {} } = toolManifest(join(folder, "node_modules"), name);
    return ["preinstall", "install", "postinstall"].filter((script) => scripts[script])
      .map((script) => `(cd ${shellWord(`node_modules/${name}`)} && ${scripts[script]})`);
  });
  if (steps.length === 0) return;
  const command = steps.join(" && ");
  const { code, output } = await runInstall({ command, cwd: folder }, sandbox);
  if (code === 0) return;
  announce(`warning: a tool of ${task.name} may not work: ${command}\n${firstError(output)}`);
}

/** The node_modules of the task's pinned tools, if it has any. */
export async function toolModules(task: Task, sandbox: BenchSandbox): Promise<string[]> {
  if (Object.keys(task.tools).length === 0) return [];
  const folder = await npmTool(task.tools, (fresh) => runInstallScripts(task, fresh, sandbox));
  return [join(folder, "node_modules")];
}

/** Checks the commit out into `root`, and runs the task's set-up command there, in the sandbox. */
export async function install(
  task: Task,
  source: InstallSource,
  { root, store, sandbox }: InstallPlace & { sandbox: BenchSandbox },
): Promise<void> {
  const { command } = task.setup as SetupSpec;
  announce(`Installing the dependencies of ${task.name} into the cache (once): ${command}`);
  await writeTree(source, root);
  await checkOutSubmodules(task, root);
  const tools = await toolModules(task, sandbox);
  const downloads = join(store, "downloads");
  const { code, output, refused, down } = await runInstall({
    command,
    cwd: root,
    write: [makeFolder(store)],
    read: tools,
    bins: tools.map((modules) => join(modules, ".bin")),
    env: {
      [STORE_VARIABLE]: store,
      XDG_CACHE_HOME: downloads,
      npm_config_cache: downloads,
      BUN_INSTALL_CACHE_DIR: join(downloads, "bun"),
      CI: "1",
    },
  }, await taskSandbox(task, sandbox));
  if (code === 0) return;
  const manifests = Object.keys(task.tools).map((name) => toolManifest(tools[0], name));
  const unmet = task.image ? [] : (await Promise.all(manifests.map(unmetEngine))).flat();
  const cause = [...unmet, firstError(output)].join("\n");
  throw new SetupError(`the set-up of ${task.name} failed: ${command}\n${cause}`, {
    refused,
    down,
  });
}
