import { basename, join, relative } from "@std/path";
import { cellKey, conditionDifferences } from "../../store/identity.ts";
import { readLiveLeases, withRunsLock } from "../../store/lease.ts";
import { freePath } from "../../store/move.ts";
import { ATTEMPTS, runsFolder } from "../../store/out_folder.ts";
import { type IndexedRun, isSound, RunIndex } from "../../store/run_index.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { UsageError } from "../../system/errors.ts";
import {
  copyFiles,
  draftPath,
  exists,
  isFolder,
  makeFolder,
  remove,
  walk,
} from "../../system/files.ts";
import { groupBy } from "../../system/collections.ts";
import { hashEach } from "../../system/hash.ts";
import { sweep } from "../sweep.ts";
import { mergeRecords } from "./merge_records.ts";

/** One paid attempt, and where the merged folder is to have it. */
interface Placement {
  /** The copy of it that has come furthest. */
  best: IndexedRun;
  /** The copy that the merged folder has already. */
  present: IndexedRun | undefined;
  setAside: boolean;
}

const RETAG = "Set one aside with `flowbench retag`, and merge again.";

/** The same for all copies of an attempt, also after a retag, a rescore or a move. */
function attemptId({ meta }: IndexedRun): string {
  return JSON.stringify([meta.task, meta.arm, meta.rep, meta.started_at, meta.work_path]);
}

/** How far a copy has come: from 0, cut off, to 4, scored. */
function progressOf(run: IndexedRun): number {
  if (run.score?.status === "scored") return 4;
  if (!isSound(run)) return run.score ? 1 : 0;
  return exists(new StoredRun(run.folder).paths.bundle) ? 3 : 2;
}

/** The hash of each stream, PO answer and diff, by its path in the run's folder. */
function evidenceOf({ folder, meta }: IndexedRun): Record<string, string> {
  const run = new StoredRun(folder, meta);
  const paths = [run.whole, ...run.milestones].flatMap((milestone) => {
    const turns = milestone.turnsWithFiles().map((turn) => milestone.turnFiles(turn));
    return [milestone.paths.diff, ...turns.flatMap(({ stream, po }) => [stream, po])];
  });
  const present = [...new Set(paths)].filter(exists).map((path) => relative(folder, path));
  return hashEach(folder, present.sort());
}

/** Evidence is written once, so two finished copies that differ in it cannot both be true. */
function refuseOtherEvidence([first, ...others]: readonly IndexedRun[]): void {
  for (const other of others) {
    const ours = evidenceOf(first);
    const theirs = evidenceOf(other);
    const file = Object.keys({ ...ours, ...theirs }).find((path) => ours[path] !== theirs[path]);
    if (file === undefined) continue;
    throw new UsageError(
      `${first.folder} and ${other.folder} are copies of one run, but conflict in ${file}. ` +
        "Remove the damaged copy.",
    );
  }
}

/** Of copies that have come equally far, the first wins. So a rescore after a merge is kept. */
function place(copies: readonly IndexedRun[], isPresent: (run: IndexedRun) => boolean): Placement {
  refuseOtherEvidence(copies.filter((run) => run.score?.status === "scored"));
  const [best] = [...copies].sort((a, b) =>
    b.meta.retags.length - a.meta.retags.length || progressOf(b) - progressOf(a)
  );
  const setAside = best.setAside || (!isSound(best) && copies.some((run) => run.setAside));
  return { best, present: copies.find(isPresent), setAside };
}

/** Of the attempts at one run, one stays in runs/. The others go to .attempts/ with their spend. */
function chooseCurrent(rivals: readonly Placement[]): void {
  const results = rivals.filter(({ best }) => isSound(best) || best.score?.end_reason === "leak");
  if (results.length > 1) {
    const [a, b] = results.map(({ best }) => best.folder);
    throw new UsageError(
      `${a} and ${b} conflict: they are two results for the same task, config and rep. ${RETAG}`,
    );
  }
  const latest = rivals.reduce((a, b) => b.best.meta.started_at > a.best.meta.started_at ? b : a);
  for (const rival of rivals) rival.setAside = rival !== (results[0] ?? latest);
}

function refuseOtherConditions([first, ...others]: readonly IndexedRun[]): void {
  for (const { folder, meta } of others) {
    const differences = conditionDifferences(first.meta.conditions, meta.conditions);
    if (differences.length === 0) continue;
    throw new UsageError(
      `${folder} was run under other conditions than ${first.folder}: ` +
        `${differences.join("; ")}. ${RETAG}`,
    );
  }
}

function refuseOtherKinds([first, ...others]: readonly IndexedRun[]): void {
  const kindOf = ({ meta }: IndexedRun): string =>
    `a ${meta.rehearsal ? "rehearsal" : "live run"} of "${meta.bench}"`;
  const other = others.find((run) => kindOf(run) !== kindOf(first));
  if (other === undefined) return;
  throw new UsageError(
    `${other.folder} is ${kindOf(other)}, and ${first.folder} is ${kindOf(first)}. ` +
      "They are never pooled: merge them into separate folders.",
  );
}

/** Decides where every attempt goes, and throws at the first conflict. It writes nothing. */
function planMerge(
  present: readonly IndexedRun[],
  incoming: readonly IndexedRun[],
): Placement[] {
  const all = [...present, ...incoming];
  refuseOtherKinds(all);
  const here = new Set(present);
  const copiesByAttempt = groupBy(all, attemptId);
  const placements = [...copiesByAttempt.values()].map((copies) =>
    place(copies, (run) => here.has(run))
  );
  const current = placements.filter(({ setAside }) => !setAside);
  const soundRuns = current.map(({ best }) => best).filter(isSound);
  for (const cell of groupBy(soundRuns, ({ meta }) => cellKey(meta)).values()) {
    refuseOtherConditions(cell);
  }
  for (const rivals of groupBy(current, ({ best }) => best.key).values()) chooseCurrent(rivals);
  return placements;
}

/** The folder name that a placement asks for. */
function nameOf({ best, setAside }: Placement): string {
  return setAside && !best.setAside
    ? `${basename(best.folder)}-a${best.meta.attempt}`
    : basename(best.folder);
}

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
