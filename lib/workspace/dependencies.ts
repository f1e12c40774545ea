import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { cachedFolder } from "../system/cache.ts";
import { exists, isInside, makeFolder, namesIn, remove, walk, writeJson } from "../system/files.ts";
import { treeAt } from "../system/git/tree.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath } from "../system/places.ts";
import { answersInstalled, exceptOwn } from "./answers_in_reach.ts";
import { dependencyKey } from "./dependency_key.ts";
import { taskImage } from "./image/task_image.ts";
import { install, type InstallPlace, type InstallSource } from "./install.ts";
import { scriptSandbox } from "./script_sandbox.ts";
import { submodulesOf } from "./submodules.ts";

/** Installed once, in the cache, and never written to again. */
export interface Dependencies {
  /** The folder that the install ran in; it holds `folders`. */
  root: string;
  folders: string[];
  /** The package store that the install used. */
  store: string;
  /** Files in which the installer wrote one of those two paths. */
  located: string[];
  /** Files that hold the task's answer. Each copy gets them empty. */
  withheld: string[];
}

/** The launchers and records in which installers write absolute paths. */
const MAY_HOLD_PATHS = [
  /(^|\/)\.?bin\/[^/]+$/,
  /(^|\/)(\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/,
  /(^|\/)([^/]+\.pth|__editable__[^/]*|pyvenv\.cfg)$/,
];

function namesPlace(file: string, { root, store }: InstallPlace): boolean {
  const info = Deno.lstatSync(file);
  if (!info.isFile || info.size > 1 << 20) return false;
  const text = Deno.readTextFileSync(file);
  return !text.includes("\0") && (text.includes(root) || text.includes(store));
}

function filesThatName(place: InstallPlace, folders: readonly string[]): string[] {
  return folders
    .flatMap((folder) => walk(join(place.root, folder)).map((path) => `${folder}/${path}`))
    .filter((path) => MAY_HOLD_PATHS.some((pattern) => pattern.test(path)))
    .filter((path) => namesPlace(join(place.root, path), place));
}

/** Removes all that is in `root` but `folders`. */
function keepOnly(root: string, folders: readonly string[], below = ""): void {
  for (const name of namesIn(join(root, below))) {
    const path = join(below, name);
    if (folders.includes(path)) continue;
    const holdsKept = folders.some((folder) => isInside(folder, path)) &&
      Deno.lstatSync(join(root, path)).isDirectory;
    if (holdsKept) keepOnly(root, folders, path);
    else remove(join(root, path));
  }
}

/** The task's dependencies as of a commit; null if it has no set-up. */
export async function dependenciesFor(
  task: Task,
  source: InstallSource,
  sandbox: BenchSandbox,
): Promise<Dependencies | null> {
  const { setup } = task;
  // A verifier that has nowhere to run must be noticed before anything is spent.
  if (task.container && !task.container.whole) await scriptSandbox(task);
  if (!setup) return null;
  const image = await taskImage(task);
  const key = hashValue([
    await dependencyKey(setup, source),
    task.tools,
    // What an open network let one worker install must not serve a sealed one.
    source.byWorker ? sandbox.reach : false,
    ...await submodulesOf(task),
    ...image ? [image.id] : [],
  ]);
  const placeIn = (folder: string): InstallPlace => ({
    root: join(folder, "root"),
    // What the worker asked for must not be able to alter the packages of other runs.
    store: source.byWorker ? join(folder, "store") : cachePath("package-store"),
  });
  const cached = await cachedFolder(`dependencies/${key}`, async (folder) => {
    const { root, store } = placeIn(folder);
    await install(task, source, { root: makeFolder(root), store, sandbox });
    keepOnly(root, setup.folders);
    // A link could lead out of the cache.
    const folders = setup.folders.filter((name) =>
      exists(join(root, name)) && Deno.realPathSync(join(root, name)) === join(root, name)
    );
    writeJson(join(folder, "contents.json"), {
      folders,
      located: filesThatName({ root, store }, folders),
    });
  });
  const { root } = placeIn(cached);
  const answers = await answersInstalled(task, root);
  const own = source.byWorker && await treeAt(source.gitDir, source.commit);
  return {
    ...placeIn(cached),
    ...JSON.parse(Deno.readTextFileSync(join(cached, "contents.json"))),
    withheld: own ? await exceptOwn(answers, { root, own }) : answers,
  };
}
