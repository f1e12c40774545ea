import { join } from "@std/path";
import { dropLease, isLive, readLeases } from "../store/lease.ts";
import { liveFolder, outPath, runsFolder } from "../store/out_folder.ts";
import type { IndexedRun } from "../store/run_index.ts";
import { clearTemp, tempOf } from "../store/run_temp.ts";
import { namesIn, remove } from "../system/files.ts";
import { tempRoot } from "../system/places.ts";
import { removeDeadScratch } from "../system/scratch.ts";

/** `isOurs` is asked with the name that a draft was to get. */
function removeDrafts(folder: string, isOurs: (name: string) => boolean): void {
  for (const entry of namesIn(folder)) {
    const name = /^\.(.+)\.[0-9a-f]{8}\.draft$/.exec(entry)?.[1];
    if (name !== undefined && isOurs(name)) remove(join(folder, entry));
  }
}

/**
 * Clears what killed processes left outside the runs' own folders.
 * The temp folder of an unfinished run stays, since it may hold paid work.
 * Call it under the runs lock.
 */
export function sweep(out: string, runs: readonly IndexedRun[]): void {
  const leases = readLeases(out);
  const live = leases.filter(isLive);
  const unfinished = new Set(
    runs.filter((run) => !run.score).map(({ meta }) => tempOf(meta.work_path)),
  );
  for (const dead of leases.filter((lease) => !live.includes(lease))) {
    clearTemp(dead.temp, { keepFiles: unfinished.has(dead.temp) });
    dropLease(out, dead.key);
  }
  const inUse = new Set(live.flatMap(({ name, key }) => [name, `run-${key}.json`]));
  for (const folder of [runsFolder(out), liveFolder(out), outPath(out, "work")]) {
    removeDrafts(folder, (name) => !inUse.has(name));
  }
  removeDeadScratch(tempRoot());
}
