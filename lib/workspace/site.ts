import { dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { Confinement, Overlay } from "../sandbox/confinement.ts";
import { basicEnvironment, type Environment } from "../system/environment.ts";
import { exists, isFolder, makeFolder, remove } from "../system/files.ts";
import { clearWay, copyTree } from "./checkout.ts";
import { type Dependencies, STORE_VARIABLE, toolModules } from "./dependencies.ts";
import type { Isolation } from "./isolation.ts";

/** Where untrusted code runs: its folders, its environment and its sandbox. */
export interface Site {
  work: string;
  home: string;
  tmp: string;
  env: Environment;
  confinement: Confinement | null;
}

export interface SiteOptions {
  isolation: Pick<Isolation, "kind" | "hide" | "expose">;
  network: boolean;
  /** Folders to put first on PATH. They must be below `read`. */
  bins?: readonly string[];
  read?: readonly string[];
}

/** Gives the folder `work` a private home and temp folder beside it. */
export function bareSite(work: string, options: SiteOptions): Site {
  const { isolation, network, bins, read = [] } = options;
  const [home, tmp] = ["home", "tmp"].map((name) => makeFolder(join(dirname(work), name)));
  const confinement = {
    write: [makeFolder(work), home, tmp],
    read: [...read, ...isolation.expose],
    hide: isolation.hide,
    network,
  };
  const env = basicEnvironment({ home, tmp, bins });
  return { work, home, tmp, env, confinement: isolation.kind === "sandbox" ? confinement : null };
}

/** Adds to what a site shows and to its environment. */
export function extendSite(
  site: Site,
  more: { read?: readonly string[]; env?: Environment },
): Site {
  const confinement = site.confinement &&
    { ...site.confinement, read: [...site.confinement.read, ...more.read ?? []] };
  return { ...site, env: { ...site.env, ...more.env }, confinement };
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
function workdirMounts({ foreign }: Task, work: string): Confinement["mounts"] {
  return foreign?.shape === "harbor" && !exists(foreign.workdir)
    ? [{ from: work, at: foreign.workdir, writable: true }]
    : [];
}

/** A site for a checkout of the task's repo, with the task's tools, variables and dependencies. */
export async function taskSite(
  work: string,
  options: SiteOptions & { isolation: Isolation; task: Task; dependencies: Dependencies | null },
): Promise<Site> {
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
  const site = bareSite(work, { ...options, bins, read: [...options.read ?? [], ...tools] });
  const store = join(site.home, ".package-store");
  const own = Object.entries(task.env ?? {}).map(([name, value]) => [
    name,
    value.replace(/\$(WORK|PATH)\b/g, (_, variable) => variable === "WORK" ? work : site.env.PATH),
  ]);
  const layers = site.confinement && options.isolation.overlays
    ? join(dirname(work), "layers")
    : undefined;
  const overlays = dependencies
    ? await placeDependencies(dependencies, { work, store, layers })
    : [];
  return {
    ...site,
    env: {
      ...site.env,
      ...Object.fromEntries(own),
      HOME: site.home,
      TMPDIR: site.tmp,
      [STORE_VARIABLE]: store,
    },
    confinement: site.confinement &&
      { ...site.confinement, overlays, mounts: workdirMounts(task, work) },
  };
}
