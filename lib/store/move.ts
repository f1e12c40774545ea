import { basename, dirname, join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists, makeFolder, remove, writeJson } from "../system/files.ts";
import { identityKey, runName } from "./identity.ts";
import { readLiveLeases, withRunsLock } from "./lease.ts";
import type { Meta } from "./meta.ts";
import { ATTEMPTS, isInRuns, isSetAside, outOf, workFolder } from "./out_folder.ts";
import { RunIndex } from "./run_index.ts";
import { StoredRun } from "./stored_run.ts";

/** `name` in `parent`, or the first of `name.2`, `name.3` that is free. */
export function freePath(parent: string, name: string, taken: readonly string[] = []): string {
  for (let count = 1;; count++) {
    const candidate = count === 1 ? name : `${name}.${count}`;
    if (!exists(join(parent, candidate)) && !taken.includes(candidate)) {
      return join(parent, candidate);
    }
  }
}

/** Moves an attempt, with its evidence and spend, to .attempts/. Call it under the runs lock. */
export function setAside(folder: string, meta: Meta): string {
  const target = freePath(
    makeFolder(join(dirname(folder), ATTEMPTS)),
    `${basename(folder)}-a${meta.attempt}`,
  );
  // This copy would be taken for the next attempt's. The attempt's bundle holds the same work.
  remove(workFolder(folder));
  Deno.renameSync(folder, target);
  return target;
}

export function refuseIfRunning(folder: string, meta: Meta): void {
  const lease = readLiveLeases(outOf(folder)).find(({ key }) => key === identityKey(meta));
  if (lease && lease.name === basename(folder)) {
    throw new UsageError(
      `${folder} is still being run by process ${lease.pid} on ${lease.host}. Wait for it to end.`,
    );
  }
}

/** Gives a run another tag, which frees its place for a new run. Returns its new folder. */
export function retag(
  folder: string,
  change: { tag: string | null; reason: string },
): Promise<string> {
  if (!isInRuns(folder)) {
    throw new UsageError(`${folder} is in no runs/ folder, so no analysis counts it as it is.`);
  }
  const out = outOf(folder);
  return withRunsLock(out, () => {
    const { meta, paths } = new StoredRun(folder);
    refuseIfRunning(folder, meta);
    if (isSetAside(folder)) {
      throw new UsageError(
        `${folder} is a discarded attempt, which no analysis counts. ` +
          `Give a run, such as runs/bare-r1.`,
      );
    }
    if (meta.tag === change.tag) return folder;
    const retags = [...meta.retags, {
      from: meta.tag,
      reason: change.reason,
      at: new Date().toISOString(),
    }];
    const retagged = { ...meta, tag: change.tag, retags };
    const twin = new RunIndex(out).current().get(identityKey(retagged));
    if (twin) {
      throw new UsageError(`${twin.folder} is already this run with that tag. Choose another tag.`);
    }
    const isDefaultTask = basename(folder) !== runName(meta, { isDefaultTask: false });
    const target = freePath(dirname(folder), runName(retagged, { isDefaultTask }));
    writeJson(paths.meta, retagged);
    Deno.renameSync(folder, target);
    const from = workFolder(folder);
    const to = workFolder(target);
    if (exists(from) && !exists(to)) Deno.renameSync(from, to);
    return target;
  });
}
