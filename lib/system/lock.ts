import { dirname } from "@std/path";
import { makeFolder } from "./files.ts";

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
