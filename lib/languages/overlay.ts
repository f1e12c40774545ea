import { join } from "@std/path";
import { walk } from "../system/files.ts";
import { folderTree, type Tree } from "../system/git/tree.ts";

/**
 * In a bench that lies in the team's repo, each hidden test has this after its name.
 * No test runner, compiler or linter then takes it for one of the repo's files.
 */
export const MASK = ".flowbench";

export function unmasked(path: string): string {
  return path.endsWith(MASK) ? path.slice(0, -MASK.length) : path;
}

/** The hidden files that are laid over a worker's result, by their paths there. */
export interface Overlay extends Tree {
  /** Where it is on this machine. */
  fileOf(path: string): string;
}

/** Empty if the oracle names no folder. */
export function overlayOf(root: string, { overlay }: { overlay?: string }): Overlay {
  const folder = overlay && join(root, overlay);
  const tree = folderTree(folder);
  const stored = new Map(tree.paths.map((path) => [unmasked(path), path]));
  return {
    paths: [...stored.keys()],
    read: (path) => tree.read(stored.get(path) ?? path),
    fileOf: (path) => join(folder!, stored.get(path)!),
  };
}

export function maskFiles(folder: string): void {
  for (const path of walk(folder)) Deno.renameSync(join(folder, path), join(folder, path + MASK));
}
