import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { SetupSpec } from "../languages/toolchain.ts";
import { type Installed, networkHint, runInstall } from "../sandbox/installer.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { BlockedError } from "../system/errors.ts";
import { makeFolder } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { npmTool } from "../system/npm_tool.ts";
import { tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines } from "../system/shell.ts";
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

/** The node_modules of the task's pinned tools, if it has any. */
export async function toolModules(task: Task): Promise<string[]> {
  if (Object.keys(task.tools).length === 0) return [];
  return [join(await npmTool(task.tools), "node_modules")];
}

/** Checks the commit out into `root`, and runs the task's set-up command there, in the sandbox. */
export async function install(
  task: Task,
  source: InstallSource,
  { root, store, sandbox }: InstallPlace & { sandbox: BenchSandbox },
): Promise<void> {
  using scratch = tempFolder();
  const { command } = task.setup as SetupSpec;
  announce(`Installing the dependencies of ${task.name} into the cache (once): ${command}`);
  const checkOut = [`--work-tree=${root}`, "read-tree", "--reset", "-u", source.commit];
  await git(source.gitDir, checkOut, { env: { GIT_INDEX_FILE: join(scratch.path, "index") } });
  await checkOutSubmodules(task, root);
  const tools = await toolModules(task);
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
      CI: "1",
    },
  }, await taskSandbox(task, sandbox));
  if (code === 0) return;
  const cause = lastLines(output, 15);
  throw new SetupError(`the set-up of ${task.name} failed: ${command}\n${cause}`, {
    refused,
    down,
  });
}
