import { dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { Access, Overlay } from "../sandbox/access.ts";
import { basicEnvironment, type Environment } from "../system/environment.ts";
import { exists, isFolder, makeFolder, remove } from "../system/files.ts";
import { clearWay, copyTree } from "./checkout.ts";
import { type Dependencies, STORE_VARIABLE, toolModules } from "./dependencies.ts";
import type { BenchSandbox } from "./bench_sandbox.ts";

/** Where untrusted code runs: its folders, its environment and its sandbox. */
export interface Workspace {
  work: string;
  home: string;
  tmp: string;
  env: Environment;
  access: Access | null;
}

export interface WorkspaceOptions {
  sandbox: Pick<BenchSandbox, "enforces" | "hide" | "expose">;
  network: boolean;
  /** Folders to put first on PATH. They must be below `read`. */
  bins?: readonly string[];
  read?: readonly string[];
}

/** Gives the folder `work` a private home and temp folder beside it. */
export function bareWorkspace(work: string, options: WorkspaceOptions): Workspace {
  const { sandbox, network, bins, read = [] } = options;
  const [home, tmp] = ["home", "tmp"].map((name) => makeFolder(join(dirname(work), name)));
  const access = {
    write: [makeFolder(work), home, tmp],
    read: [...read, ...sandbox.expose],
    hide: sandbox.hide,
    network,
  };
  const env = basicEnvironment({ home, tmp, bins });
  return { work, home, tmp, env, access: sandbox.enforces ? access : null };
}

/** Adds to what a workspace shows and to its environment. */
export function extendWorkspace(
  workspace: Workspace,
  more: { read?: readonly string[]; env?: Environment },
): Workspace {
  const access = workspace.access &&
    { ...workspace.access, read: [...workspace.access.read, ...more.read ?? []] };
  return { ...workspace, env: { ...workspace.env, ...more.env }, access };
}

/**
 * Gives `work` dependencies of its own: test runners write into them, so they cannot be shared.
 * With `layers` they are overlays whose changes go there; without, copies.
 */
export async function placeDependencies(
  dependencies: Dependencies,
  target: { work: string; store: string; layers?: string },
): Promise<Overlay[]> {
  const { work, store, layers } = target;
  const overlays = [];
  for (const [index, folder] of dependencies.folders.entries()) {
    const [lower, at] = [join(dependencies.root, folder), clearWay(work, folder)];
    if (!isFolder(lower)) {
      await copyTree(lower, at);
      continue;
    }
    const upper = layers ? makeFolder(join(layers, `${index}`, "upper")) : at;
    if (layers) {
      overlays.push({
        lower,
        upper,
        work: makeFolder(join(layers, `${index}`, "work")),
        at: makeFolder(at),
      });
    } else await copyTree(lower, at);
    for (const path of dependencies.located.filter((path) => path.startsWith(`${folder}/`))) {
      const [source, copy] = [
        join(dependencies.root, path),
        join(upper, path.slice(folder.length)),
      ];
      const text = Deno.readTextFileSync(source).replaceAll(dependencies.root, () => work)
        .replaceAll(
          dependencies.store,
          () => store,
        );
      makeFolder(dirname(copy));
      remove(copy);
      Deno.writeTextFileSync(copy, text, { mode: Deno.statSync(source).mode ?? undefined });
    }
  }
  return overlays;
}

/** A Harbor task's worker is told of a folder such as /app. One that this machine has too is left alone. */
function workdirMounts({ workAlias }: Task, work: string): Access["mounts"] {
  return workAlias && !exists(workAlias) ? [{ from: work, at: workAlias, writable: true }] : [];
}

/** A workspace for a checkout of the task's repo, with the task's tools, variables and dependencies. */
export async function taskWorkspace(
  work: string,
  options: WorkspaceOptions & {
    sandbox: BenchSandbox;
    task: Task;
    dependencies: Dependencies | null;
  },
): Promise<Workspace> {
  const { task, dependencies } = options;
  const tools = await toolModules(task);
  const venvs =
    dependencies?.folders.filter((folder) =>
      exists(join(dependencies.root, folder, "pyvenv.cfg"))
    ) ?? [];
  const bins = [
    ...options.bins ?? [],
    ...venvs.map((folder) => join(work, folder, "bin")),
    ...tools.map((modules) => join(modules, ".bin")),
  ];
  const workspace = bareWorkspace(work, {
    ...options,
    bins,
    read: [...options.read ?? [], ...tools],
  });
  const store = join(workspace.home, ".package-store");
  const own = Object.entries(task.env ?? {}).map(([name, value]) => [
    name,
    value.replace(
      /\$(WORK|PATH)\b/g,
      (_, variable) => variable === "WORK" ? work : workspace.env.PATH,
    ),
  ]);
  const layers = workspace.access && options.sandbox.overlays
    ? join(dirname(work), "layers")
    : undefined;
  const overlays = dependencies
    ? await placeDependencies(dependencies, { work, store, layers })
    : [];
  return {
    ...workspace,
    env: {
      ...workspace.env,
      ...Object.fromEntries(own),
      HOME: workspace.home,
      TMPDIR: workspace.tmp,
      [STORE_VARIABLE]: store,
    },
    access: workspace.access &&
      { ...workspace.access, overlays, mounts: workdirMounts(task, work) },
  };
}
