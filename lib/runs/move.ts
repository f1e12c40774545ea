import { basename, dirname, join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists, makeFolder, remove, writeJson } from "../system/files.ts";
import { identityKey, runName } from "./identity.ts";
import { isLive, readLeases, withRunsLock } from "./lease.ts";
import type { Meta } from "./meta.ts";
import { ATTEMPTS, readMeta, runsFolder } from "./run_folder.ts";
import { RunIndex } from "./run_index.ts";

/** `name` in `parent`, or the first of `name.2`, `name.3` that is free. */
export function freePath(parent: string, name: string, taken: readonly string[] = []): string {
  for (let count = 1;; count++) {
    const candidate = count === 1 ? name : `${name}.${count}`;
    if (!exists(join(parent, candidate)) && !taken.includes(candidate)) {
      return join(parent, candidate);
    }
  }
}

/** Moves an attempt out of the way of the next, with its evidence and spend. Call it under the runs lock. */
export function setAside(folder: string, meta: Meta): string {
  const target = freePath(
    makeFolder(join(dirname(folder), ATTEMPTS)),
    `${basename(folder)}-a${meta.attempt}`,
  );
  // It would pass for the next attempt's work. The attempt's bundle has the same.
  remove(workFolder(folder));
  Deno.renameSync(folder, target);
  return target;
}

/** work/<run>/, the copy of a run's work that is there to be looked at. */
export function workFolder(folder: string): string {
  return join(outOf(folder), "work", basename(folder));
}

/** False for a run that was moved elsewhere, and so has no output folder. */
export function isInRuns(folder: string): boolean {
  return dirname(folder) === runsFolder(outOf(folder)) || basename(dirname(folder)) === ATTEMPTS;
}

/** The output folder that a run's folder lies in. */
export function outOf(folder: string): string {
  return dirname(
    basename(dirname(folder)) === ATTEMPTS ? dirname(dirname(folder)) : dirname(folder),
  );
}

export function refuseIfRunning(folder: string, meta: Meta): void {
  const lease = readLeases(outOf(folder)).find((held) =>
    held.key === identityKey(meta) && isLive(held)
  );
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
    const meta = readMeta(folder);
    refuseIfRunning(folder, meta);
    if (basename(dirname(folder)) === ATTEMPTS) {
      throw new UsageError(
        `${folder} is a discarded attempt, which no analysis counts. Give a run, such as runs/bare-r1.`,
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
    writeJson(join(folder, "meta.json"), retagged);
    Deno.renameSync(folder, target);
    const [from, to] = [folder, target].map(workFolder);
    if (exists(from) && !exists(to)) Deno.renameSync(from, to);
    return target;
  });
}
