// A task is several files, and exists once its task file does. That file is written first under a
// hidden name, and gets its own name last. A hidden one thus marks what a kill left unfinished.
import { join } from "@std/path";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, exists, namesIn, remove, writeAtomic } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { withLock } from "../../system/lock.ts";
import { cachePath } from "../../system/places.ts";

const UNFINISHED = /^\.(.+)\.jsonc\.adding$/;

function unfinishedPath(root: string, name: string): string {
  return join(root, "tasks", `.${name}.jsonc.adding`);
}

function taskPath(root: string, name: string): string {
  return join(root, "tasks", `${name}.jsonc`);
}

/** All of a task but its task file. */
function partsOf(root: string, name: string): string[] {
  const parts = [`tasks/${name}.md`, `reference/${name}.patch`, `hidden/${name}`];
  return parts.map((part) => join(root, part));
}

function whileLocked(root: string, work: () => void): Promise<void> {
  return withLock(cachePath("locks", `tasks-${hashValue(root)}`), work);
}

function discard(root: string, name: string): void {
  if (!exists(taskPath(root, name))) partsOf(root, name).forEach(remove);
  remove(unfinishedPath(root, name));
}

/** Removes the files of each task that a kill left half written. */
export function discardHalfTasks(root: string): Promise<void> {
  return whileLocked(root, () => {
    for (const file of namesIn(join(root, "tasks"))) {
      const name = UNFINISHED.exec(file)?.[1];
      if (name) discard(root, name);
    }
  });
}

/** The file that a new task of this name would overwrite, if any. */
export function fileInTheWay(root: string, name: string): string | undefined {
  return [taskPath(root, name), ...partsOf(root, name)].find(exists);
}

export function refuseToOverwrite(root: string, name: string): void {
  const taken = fileInTheWay(root, name);
  if (taken) throw new UsageError(`${taken} exists. Give another name, or move it away.`);
}

/** Copies a task's files from the folder `draft` into the bench, and adds its task file. */
export function publishTask(
  root: string,
  { name, draft, taskFile }: { name: string; draft: string; taskFile: string },
): Promise<void> {
  return whileLocked(root, () => {
    refuseToOverwrite(root, name);
    writeAtomic(unfinishedPath(root, name), taskFile);
    try {
      copyFiles(draft, root);
      Deno.renameSync(unfinishedPath(root, name), taskPath(root, name));
    } catch (error) {
      discard(root, name);
      throw error;
    }
  });
}
