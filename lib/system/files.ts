import { basename, dirname, join, resolve } from "@std/path";
import { readUserText } from "./user_text.ts";

export function statOf(path: string): Deno.FileInfo | null {
  try {
    return Deno.statSync(path);
  } catch {
    return null;
  }
}

export function exists(path: string): boolean {
  return statOf(path) !== null;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory ?? false;
}

export function makeFolder(path: string): string {
  Deno.mkdirSync(path, { recursive: true });
  return path;
}

/** Null if the file is missing. A pipe or a device is read only up to a limit. */
export function readTextIfAny(path: string): string | null {
  try {
    return Deno.statSync(path).isFile ? Deno.readTextFileSync(path) : readUserText(path);
  } catch (error) {
    if (exists(path)) throw error;
    return null;
  }
}

/** The names in a folder, sorted; none if it is missing. */
export function namesIn(folder: string): string[] {
  return isFolder(folder) ? [...Deno.readDirSync(folder)].map((entry) => entry.name).sort() : [];
}

const PATH_MAX = Deno.build.os === "darwin" ? 1024 : 4096;

/** A runaway copy can nest folders deeper than the longest path that the system takes. */
function isTooLong(path: string): boolean {
  // A UTF-16 unit takes at most three bytes, so most paths need no encoding.
  return path.length * 3 >= PATH_MAX && new TextEncoder().encode(path).length >= PATH_MAX;
}

/**
 * The files and links below `root`, as sorted relative paths. Links are listed, never followed.
 * Paths that are too long for the system are left out.
 */
export function walk(root: string, skip: (path: string) => boolean = () => false): string[] {
  const found: string[] = [];
  const visit = (folder: string): void => {
    for (const entry of Deno.readDirSync(join(root, folder))) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (skip(path) || isTooLong(`${root}/${path}`)) continue;
      if (entry.isDirectory) visit(path);
      else if (entry.isFile || entry.isSymlink) found.push(path);
    }
  };
  if (isFolder(root)) visit("");
  return found.sort();
}

/** Gives nothing if `read` meets a file or folder that we may not read. */
export function unlessDenied<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return [];
    throw error;
  }
}

/** A sibling name for a file or folder that is not whole yet. Readers skip such names. */
export function draftPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.${crypto.randomUUID().slice(0, 8)}.draft`);
}

/** Flushes a finished draft to disk and gives it its name. */
function publish(draft: string, path: string): void {
  const file = Deno.openSync(draft);
  try {
    file.syncSync();
  } finally {
    file.close();
  }
  Deno.renameSync(draft, path);
}

/** After a crash or a full disk, `path` holds either its old content or all of the new. */
export function writeAtomic(path: string, data: string | Uint8Array): void {
  makeFolder(dirname(path));
  const draft = draftPath(path);
  try {
    Deno.writeFileSync(draft, typeof data === "string" ? new TextEncoder().encode(data) : data);
    publish(draft, path);
  } catch (error) {
    remove(draft);
    throw error;
  }
}

export function jsonText(value: unknown): string {
  return JSON.stringify(value, null, 2) + "\n";
}

export function writeJson(path: string, value: unknown): void {
  writeAtomic(path, jsonText(value));
}

/** A plain write, for scratch files. Makes the folders above. */
export function writeText(path: string, text: string): void {
  makeFolder(dirname(path));
  Deno.writeTextFileSync(path, text);
}

/** Copies the listed paths, keeping modes and links as they are. */
export function copyFiles(from: string, to: string, paths: readonly string[] = walk(from)): void {
  for (const path of paths) copyFile(join(from, path), join(to, path));
}

export function copyFile(source: string, target: string): void {
  makeFolder(dirname(target));
  remove(target);
  if (Deno.lstatSync(source).isSymlink) Deno.symlinkSync(Deno.readLinkSync(source), target);
  else Deno.copyFileSync(source, target);
}

/** Lets the owner into every folder of a tree, and read every file. */
export function unlock(path: string): void {
  if (isTooLong(path)) return;
  const { isDirectory, isFile, mode } = Deno.lstatSync(path);
  const needed = isDirectory ? 0o700 : isFile ? 0o400 : 0;
  if ((mode! & needed) !== needed) Deno.chmodSync(path, mode! | needed);
  if (!isDirectory) return;
  for (const { name } of Deno.readDirSync(path)) unlock(join(path, name));
}

/** Removes a file or tree if it is there, including folders of mode 000, which overlays leave. */
export function remove(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    unlock(path);
    Deno.removeSync(path, { recursive: true });
  }
}

/** Like `remove`, but lets other lanes go on: a work copy's dependencies can take seconds. */
export async function removeSoon(path: string): Promise<void> {
  await Deno.remove(path, { recursive: true }).catch(() => remove(path));
}

/** The path with links resolved as far as it exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  try {
    return Deno.realPathSync(full);
  } catch {
    return dirname(full) === full ? full : join(realPath(dirname(full)), basename(full));
  }
}

export function isInside(path: string, folder: string): boolean {
  const inner = resolve(path);
  const outer = resolve(folder);
  return inner === outer || inner.startsWith(outer === "/" ? outer : `${outer}/`);
}

export function isRealFolder(path: string): boolean {
  return isFolder(path) && !Deno.lstatSync(path).isSymlink;
}

/**
 * Frees `path` below `root` for a file of ours, and gives its full path. Whatever stands where a
 * folder should be is removed, since the worker may have left a link there that leads out of
 * `root`.
 */
export function clearWay(root: string, path: string): string {
  let folder = root;
  for (const name of path.split("/").slice(0, -1)) {
    folder = join(folder, name);
    if (isRealFolder(folder)) continue;
    remove(folder);
    makeFolder(folder);
  }
  remove(join(root, path));
  return join(root, path);
}

/** For a folder in which a worker may have left a link to the user's own files. */
export function writeInside(root: string, path: string, text: string): string {
  writeText(clearWay(root, path), text);
  return join(root, path);
}
