import { dirname } from "@std/path";
import { makeFolder, realPath } from "./files.ts";
import { hashValue } from "./hash.ts";
import { cachePath } from "./places.ts";

const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while no other process or task holds the lock at `path`.
 * The kernel frees the lock if we are killed.
 */
export function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const locked = async (): Promise<T> => {
    makeFolder(dirname(path));
    const file = Deno.openSync(path, { create: true, write: true });
    try {
      await file.lock(true);
      return await work();
    } finally {
      // A child being forked shares the descriptor for a moment, so closing may not free it.
      file.unlockSync();
      file.close();
    }
  };
  const result = (queues.get(path) ?? Promise.resolve()).then(locked);
  queues.set(path, result.catch(() => {}));
  return result;
}

/** A lock on one `job` in a folder of the user's. It lies in the cache, and leaves no file there. */
export function withFolderLock<T>(
  job: string,
  folder: string,
  work: () => T | Promise<T>,
): Promise<T> {
  return withLock(cachePath("locks", `${job}-${hashValue(realPath(folder))}`), work);
}
