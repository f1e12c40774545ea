import { basename, join } from "@std/path";
import { cellKey, conditionDifferences } from "../../runs/identity.ts";
import { type IndexedRun, isSound } from "../../runs/run_index.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, walk } from "../../system/files.ts";
import { groupBy } from "../../system/group_by.ts";
import { hashEach } from "../../system/hash.ts";

/** One paid attempt, and where the merged folder is to have it. */
export interface Placement {
  /** The copy of it that has come furthest. */
  best: IndexedRun;
  /** The copy that the merged folder has already. */
  present: IndexedRun | undefined;
  setAside: boolean;
}

const EVIDENCE = /(^|\/)(turn-\d+\.stream\.jsonl|po-\d+\.json|post\.diff)$/;
const RETAG = "Set one aside with `flowbench retag`, and merge again.";

/** Holds through a retag, a rescore and a move. */
function attemptId({ meta }: IndexedRun): string {
  return JSON.stringify([meta.task, meta.arm, meta.rep, meta.started_at, meta.work_path]);
}

function progressOf(run: IndexedRun): number {
  if (run.score?.status === "scored") return 4;
  if (!isSound(run)) return run.score ? 1 : 0;
  return exists(join(run.folder, "work.bundle")) ? 3 : 2;
}

function evidenceOf({ folder }: IndexedRun): Record<string, string> {
  return hashEach(
    folder,
    walk(folder, (path) => path === "artifacts").filter((path) => EVIDENCE.test(path)),
  );
}

/** Evidence is written once, so two finished copies that differ in it cannot both be true. */
function refuseOtherEvidence([first, ...others]: readonly IndexedRun[]): void {
  for (const other of others) {
    const [ours, theirs] = [evidenceOf(first), evidenceOf(other)];
    const file = Object.keys({ ...ours, ...theirs }).find((path) => ours[path] !== theirs[path]);
    if (file === undefined) continue;
    throw new UsageError(
      `${first.folder} and ${other.folder} are copies of one run, but conflict in ${file}. Remove the damaged copy.`,
    );
  }
}

/** Of copies that have come equally far, the first wins. That keeps a score that was made anew after a merge. */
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
      `${folder} was run under other conditions than ${first.folder}: ${
        differences.join("; ")
      }. ${RETAG}`,
    );
  }
}

function refuseStrangers([first, ...others]: readonly IndexedRun[]): void {
  const kindOf = ({ meta }: IndexedRun): string =>
    `a ${meta.rehearsal ? "rehearsal" : "live run"} of "${meta.bench}"`;
  const stranger = others.find((run) => kindOf(run) !== kindOf(first));
  if (stranger === undefined) return;
  throw new UsageError(
    `${stranger.folder} is ${kindOf(stranger)}, and ${first.folder} is ${kindOf(first)}. ` +
      "They are never pooled: merge them into separate folders.",
  );
}

/** Decides where every attempt goes, and throws at the first conflict. It writes nothing. */
export function planMerge(
  present: readonly IndexedRun[],
  incoming: readonly IndexedRun[],
): Placement[] {
  const [all, here] = [[...present, ...incoming], new Set(present)];
  refuseStrangers(all);
  const placements = [...groupBy(all, attemptId).values()].map((copies) =>
    place(copies, (run) => here.has(run))
  );
  const standing = (): Placement[] => placements.filter(({ setAside }) => !setAside);
  const runsOf = (list: Placement[]): IndexedRun[] => list.map(({ best }) => best);
  groupBy(runsOf(standing()).filter(isSound), ({ meta }) => cellKey(meta)).forEach(
    refuseOtherConditions,
  );
  groupBy(standing(), ({ best }) => best.key).forEach(chooseCurrent);
  return placements;
}

/** The folder name that a placement asks for. */
export function nameOf({ best, setAside }: Placement): string {
  return setAside && !best.setAside
    ? `${basename(best.folder)}-a${best.meta.attempt}`
    : basename(best.folder);
}
