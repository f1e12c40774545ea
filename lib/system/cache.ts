import { exists, makeFolder, remove, writeAtomic } from "./files.ts";
import { withLock } from "./lock.ts";
import { cachePath } from "./places.ts";

export function isCached(key: string): boolean {
  return exists(`${cachePath(key)}.done`) && exists(cachePath(key));
}

export function evict(key: string): void {
  remove(`${cachePath(key)}.done`);
  remove(cachePath(key));
}

/**
 * The path of the cache folder `key`. `fill` makes it once, however many processes ask.
 * It is filled in place, since installers write absolute paths. A `.done` file marks it as whole.
 */
export async function cachedFolder(
  key: string,
  fill: (folder: string) => void | Promise<void>,
): Promise<string> {
  const folder = cachePath(key);
  if (isCached(key)) return folder;
  return await withLock(`${folder}.lock`, async () => {
    if (isCached(key)) return folder;
    evict(key);
    try {
      await fill(makeFolder(folder));
    } catch (error) {
      remove(folder);
      throw error;
    }
    writeAtomic(`${folder}.done`, "");
    return folder;
  });
}
