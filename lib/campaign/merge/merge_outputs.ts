import { join } from "@std/path";
import { readLiveLeases, withRunsLock } from "../../store/lease.ts";
import { freePath } from "../../store/move.ts";
import { ATTEMPTS, runsFolder } from "../../store/out_folder.ts";
import { type IndexedRun, RunIndex } from "../../store/run_index.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, draftPath, isFolder, makeFolder, remove, walk } from "../../system/files.ts";
import { sweep } from "../sweep.ts";
import { mergeRecords } from "./merge_records.ts";
import { nameOf, type Placement, planMerge } from "./plan_merge.ts";

export interface Merged {
  /** Runs and attempts that were new here. */
  added: number;
  /** Those that had moved on since an earlier merge. */
  updated: number;
  unchanged: number;
  /** The folders of runs that have no score yet. */
  unfinished: string[];
}

function requireOutput(source: string): void {
  if (isFolder(runsFolder(source))) return;
  const wayOut = isFolder(runsFolder(join(source, "rehearsal")))
    ? "It holds a rehearsal: add --rehearse."
    : "Give the --out folder of a matrix.";
  throw new UsageError(`${source} has no runs/ folder. ${wayOut}`);
}

function refuseIfBusy(out: string): void {
  const [lease] = readLiveLeases(out);
  if (lease === undefined) return;
  throw new UsageError(
    `${lease.name} in ${out} is still being run by process ${lease.pid} on ${lease.host}. ` +
      "Merge when it has ended.",
  );
}

/** The source may be deleted right after a merge, so the copy must be on the disk. */
function copyDurably(from: string, to: string): void {
  const paths = walk(from);
  copyFiles(from, to, paths);
  for (const path of paths.filter((path) => Deno.lstatSync(join(to, path)).isFile)) {
    const file = Deno.openSync(join(to, path));
    try {
      file.syncSync();
    } finally {
      file.close();
    }
  }
}

/** Returns the run's folder. A kill leaves at most a draft, and the source still has the run. */
function put(placement: Placement, out: string): string {
  const { best, present, setAside } = placement;
  const freeName = (): string =>
    freePath(makeFolder(join(runsFolder(out), setAside ? ATTEMPTS : "")), nameOf(placement));
  if (best === present && setAside === present.setAside) return present.folder;
  const draft = draftPath(join(runsFolder(out), "merge"));
  const outdated = draftPath(join(runsFolder(out), "merge"));
  try {
    if (best !== present) copyDurably(best.folder, draft);
    if (present && best !== present) Deno.renameSync(present.folder, outdated);
    const target = freeName();
    Deno.renameSync(best === present ? present.folder : draft, target);
    return target;
  } finally {
    remove(draft);
    remove(outdated);
  }
}

function listIdleRuns(out: string): IndexedRun[] {
  refuseIfBusy(out);
  return new RunIndex(out).listStrictly();
}

/**
 * Copies the runs of `sources`, which are only read, into `out`. On a conflict it copies nothing.
 */
export function mergeOutputs(sources: readonly string[], out: string): Promise<Merged> {
  sources.forEach(requireOutput);
  const incoming = sources.flatMap(listIdleRuns);
  const plan = (): Placement[] => planMerge(listIdleRuns(out), incoming);
  // Taking the lock makes the folder, which a refused merge should not leave behind.
  if (!isFolder(runsFolder(out))) plan();
  return withRunsLock(out, () => {
    const merged: Merged = { added: 0, updated: 0, unchanged: 0, unfinished: [] };
    // What is here moves first, which frees its name for the run that takes its place.
    for (const placement of plan().sort((a, b) => Number(!a.present) - Number(!b.present))) {
      const { best, present, setAside } = placement;
      const folder = put(placement, out);
      if (!present) merged.added++;
      else if (best === present && folder === present.folder) merged.unchanged++;
      else merged.updated++;
      if (best.score === null && !setAside) merged.unfinished.push(folder);
    }
    mergeRecords(sources, out);
    sweep(out, new RunIndex(out).list());
    return merged;
  });
}
