import type { VariantFiles } from "../context.ts";
import { readFiles, touchedPaths } from "./snapshots.ts";
import { wholeChange, type Work } from "./work.ts";

/** The paths that the work added, changed or deleted. */
export function pathsOf(work: Work): string[] {
  const { before, after } = wholeChange(work);
  return touchedPaths(before, after);
}

/** For `openVariant`: these paths as they were at the base. Binary files stay as they are. */
export async function undone(work: Work, paths: readonly string[]): Promise<VariantFiles> {
  const texts = await readFiles(work.repo, wholeChange(work).before, paths);
  const undoable = paths.filter((path) => !texts.get(path)?.includes("\0"));
  return new Map(undoable.map((path) => [path, texts.get(path) ?? null]));
}
