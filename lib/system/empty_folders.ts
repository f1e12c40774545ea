import { basename, join } from "@std/path";
import { remove, walk } from "./files.ts";

/** Git keeps no empty folder, so one that matters is stored with this file in it. */
export const EMPTY_MARK = ".empty-folder";

function isSkipped(path: string): boolean {
  return [".git", "node_modules"].includes(basename(path));
}

/** As paths relative to `root`. */
export function emptyFolders(root: string, below = ""): string[] {
  const entries = [...Deno.readDirSync(join(root, below))];
  if (entries.length === 0) return below ? [below] : [];
  return entries
    .filter(({ isDirectory }) => isDirectory)
    .map(({ name }) => join(below, name))
    .filter((path) => !isSkipped(path))
    .flatMap((path) => emptyFolders(root, path));
}

export function markEmptyFolders(root: string): void {
  for (const path of emptyFolders(root)) Deno.writeTextFileSync(join(root, path, EMPTY_MARK), "");
}

export function unmarkEmptyFolders(root: string): void {
  for (const path of walk(root, isSkipped)) {
    if (basename(path) === EMPTY_MARK) remove(join(root, path));
  }
}
