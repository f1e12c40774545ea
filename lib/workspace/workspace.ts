import { dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { Access, Mount } from "../sandbox/access.ts";
import { basicEnvironment } from "../sandbox/environment.ts";
import { hasServices } from "../sandbox/prelude.ts";
import type { BenchSandbox, Sandbox } from "../sandbox/sandbox.ts";
import type { Environment } from "../system/environment.ts";
import { BlockedError } from "../system/errors.ts";
import { exists, makeFolder } from "../system/files.ts";
import type { Dependencies } from "./dependencies.ts";
import { taskSandbox } from "./image/task_image.ts";
import { STORE_VARIABLE, toolModules } from "./install.ts";
import { placeDependencies } from "./place_dependencies.ts";

/** Where untrusted code runs: its folders, its environment and its sandbox. */
export interface Workspace {
  work: string;
  home: string;
  tmp: string;
  env: Environment;
  sandbox: Sandbox;
  access: Access;
}

export interface WorkspaceOptions {
  sandbox: Sandbox & Pick<BenchSandbox, "hide" | "expose">;
  network: boolean;
  /** Folders to put first on PATH. They must be below `read`. */
  bins?: readonly string[];
  read?: readonly string[];
}

export interface TaskWorkspaceOptions extends WorkspaceOptions {
  sandbox: BenchSandbox;
  task: Task;
  dependencies: Dependencies | null;
}

export function homeBeside(work: string): string {
  return join(dirname(work), "home");
}

/** Gives the folder `work` a private home and temp folder beside it. */
export function bareWorkspace(work: string, options: WorkspaceOptions): Workspace {
  const { sandbox, network, bins, read = [] } = options;
  const home = makeFolder(homeBeside(work));
  const tmp = makeFolder(join(dirname(work), "tmp"));
  const access = {
    write: [makeFolder(work), home, tmp],
    read: [...read, ...sandbox.expose],
    hide: sandbox.hide,
    network,
  };
  return { work, home, tmp, env: basicEnvironment({ home, tmp, bins }), sandbox, access };
}

/** Adds to what a workspace may read, and to its environment. */
export function extendWorkspace(
  workspace: Workspace,
  { read = [], env }: { read?: readonly string[]; env?: Environment },
): Workspace {
  return {
    ...workspace,
    env: { ...workspace.env, ...env },
    access: { ...workspace.access, read: [...workspace.access.read, ...read] },
  };
}

/** A path that this machine has too is left alone. */
function aliasMounts({ workAlias }: Task, work: string): Mount[] {
  return workAlias && !exists(workAlias) ? [{ from: work, at: workAlias, writable: true }] : [];
}

/** The bin/ of each Python virtual environment among the dependencies. */
function venvBins(dependencies: Dependencies | null, work: string): string[] {
  if (dependencies === null) return [];
  return dependencies.folders
    .filter((folder) => exists(join(dependencies.root, folder, "pyvenv.cfg")))
    .map((folder) => join(work, folder, "bin"));
}

/** The task's own variables, with $WORK and $PATH filled in. */
function taskVariables(task: Task, { work, env }: Workspace): Environment {
  const fillIn = (value: string): string =>
    value.replace(/\$(WORK|PATH)\b/g, (_, name) => name === "WORK" ? work : env.PATH);
  const entries = Object.entries(task.env ?? {});
  return Object.fromEntries(entries.map(([name, value]) => [name, fillIn(value)]));
}

/** On this machine's loopback, lanes would share a service's port, perhaps with the user's own data. */
export function requireOwnLoopback(task: Task, sandbox: Sandbox): void {
  if (sandbox.ownLoopback || !hasServices(task)) return;
  throw new BlockedError(
    `${task.name} has services, which need a sandbox with a loopback of its own. ` +
      "Run it on Linux with bubblewrap, or give it an image.",
  );
}

/** A workspace for a checkout of the task's repo, with its tools, variables and dependencies. */
export async function taskWorkspace(
  work: string,
  options: TaskWorkspaceOptions,
): Promise<Workspace> {
  const { task, dependencies, network, bins = [], read = [] } = options;
  const sandbox = await taskSandbox(task, options.sandbox);
  requireOwnLoopback(task, sandbox);
  const tools = await toolModules(task, options.sandbox);
  const toolBins = tools.map((modules) => join(modules, ".bin"));
  const bare = bareWorkspace(work, {
    sandbox,
    network,
    bins: [...bins, ...venvBins(dependencies, work), ...toolBins],
    read: [...read, ...tools],
  });
  const store = join(bare.home, ".package-store");
  const layers = sandbox.overlays ? join(dirname(work), "layers") : undefined;
  const overlays = dependencies
    ? await placeDependencies(dependencies, { work, store, layers })
    : [];
  // A test may read it, and must find what it would for a developer.
  const { NO_COLOR: _noColor, ...env } = bare.env;
  return {
    ...bare,
    env: {
      ...env,
      ...taskVariables(task, bare),
      HOME: bare.home,
      TMPDIR: bare.tmp,
      [STORE_VARIABLE]: store,
    },
    access: { ...bare.access, overlays, mounts: aliasMounts(task, work), services: task.services },
  };
}
