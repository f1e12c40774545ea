// Brings what earlier releases stored to today's shape, as it is read. No other file knows that
// there was another shape.

import { basename, join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { git, gitList, nulList } from "../system/git/git.ts";
import { commitIndex, readCommit } from "../system/git/repo.ts";
import { indexInfo, treeAt } from "../system/git/tree.ts";
import { tempFolder } from "../system/places.ts";
import { classifyFailure, type FailedRun } from "./failure.ts";
import { verbatimPaths } from "./history.ts";
import type { Meta } from "./meta.ts";
import type { Score, Status } from "./score.ts";

/** An invalid run once got no second attempt, so it counts as having had one. */
export function migrateMeta(meta: Meta, readStatus: () => Status | undefined): Meta {
  const wasGivenUp = meta.failed_before === undefined && readStatus() === "invalid";
  return wasGivenUp ? { ...meta, failed_before: ["invalid"] } : meta;
}

/** A score once did not say why the run failed. */
export function migrateScore(score: Score, run: FailedRun): Score {
  return score.failure === undefined ? { ...score, failure: classifyFailure(run, score) } : score;
}

/** What a decision or a registration asked for before it could say. */
const FIRST_SAVING = 0.2;

export function migrateDecision<
  T extends { baseline: string; skipped_reps: object; saving?: number; fresh?: boolean },
>(terms: T): T & { saving: number; fresh: boolean } {
  // Only `--fresh` skipped reps of the baseline then.
  const { saving = FIRST_SAVING, fresh = Object.hasOwn(terms.skipped_reps, terms.baseline) } =
    terms;
  return { ...terms, saving, fresh };
}

/** A seal that was whole stays whole. */
export function migrateRegistration<T extends { saving?: number; seal?: string }>(
  registration: T,
  sealOf: (registration: T) => string,
): T & { saving: number } {
  const migrated = { ...registration, saving: registration.saving ?? FIRST_SAVING };
  const isSealed = registration.seal === sealOf(registration);
  return isSealed ? { ...migrated, seal: sealOf(migrated) } : migrated;
}

/** The default under which a campaign with the PO's first method began. */
export const FIRST_MAX_TURNS = 12;

/** The worker's tools differed before the shell was a condition, and no new run can have those. */
export function refuseToAddRuns(earlier: readonly Meta[]): void {
  if (earlier.every(({ conditions }) => conditions.shell !== undefined)) return;
  throw new UsageError(
    "this campaign's runs were made with a shell that flowbench no longer has, so new runs " +
      "cannot be compared with them. They can still be analyzed. " +
      "For new runs, use another --out or --tag.",
  );
}

/**
 * The hash of each built-in oracle that a release had wrong, with that of its correction.
 * The change is ours, not the experimenter's, so a registration stands through it.
 */
export const CORRECTED_ORACLES: Readonly<Record<string, string>> = {
  "4fea5a3626b0d1ed": "cf711ab22d13dc51",
  "7fc720cfcc25c519": "6ac80912758a2ad4",
};

interface Snapshot {
  gitDir: string;
  base: string;
  snapshot: string;
  /** Points git at an index that holds the snapshot. */
  env: Record<string, string>;
}

async function changedInLineEndingsOnly({ gitDir, base, snapshot }: Snapshot): Promise<string[]> {
  const diff = (...flags: string[]): Promise<string[]> =>
    gitList(gitDir, ["diff", "-z", "--no-renames", "--diff-filter=M", ...flags, base, snapshot]);
  const counts = await diff("--numstat", "--ignore-cr-at-eol");
  const edits = counts.filter((line) => !line.startsWith("0\t0\t"));
  const edited = new Set(edits.map((line) => line.split("\t")[2]));
  return (await diff("--name-only")).filter((path) => !edited.has(path));
}

async function wasNormalised(path: string, { gitDir, base, env }: Snapshot): Promise<boolean> {
  const args = ["check-attr", "--cached", "-z", "text", "eol", "--", path];
  // Git answers with the path, the attribute and its value, once for each attribute.
  const [, , text, , , eol] = await gitList(gitDir, args, { env });
  const converts = text === "unspecified" ? eol !== "unspecified" : text !== "unset";
  return converts && (await git(gitDir, ["cat-file", "blob", `${base}:${path}`])).includes("\r");
}

/**
 * Git once normalised the line endings in a snapshot, which could change files that the worker
 * never touched. Such a snapshot lists no verbatim files. This gives it the base's bytes back.
 */
export async function migrateSnapshot(
  gitDir: string,
  base: string,
  snapshot: string,
): Promise<string> {
  if (await verbatimPaths(gitDir, snapshot)) return snapshot;
  const { paths: files } = await treeAt(gitDir, snapshot);
  if (!files.some((path) => basename(path) === ".gitattributes")) return snapshot;

  using scratch = tempFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  await git(gitDir, ["read-tree", snapshot], { env });
  const change = { gitDir, base, snapshot, env };
  const normalised = new Set<string>();
  for (const path of await changedInLineEndingsOnly(change)) {
    if (await wasNormalised(path, change)) normalised.add(path);
  }
  if (normalised.size === 0) return snapshot;

  const { entries } = await treeAt(gitDir, base);
  const originals = [...entries].filter(([path]) => normalised.has(path));
  const input = nulList(originals.map(indexInfo));
  await git(gitDir, ["update-index", "-z", "--index-info"], { env, input });
  const { parents } = await readCommit(gitDir, snapshot);
  return await commitIndex(gitDir, { parents, message: "Snapshot" }, env);
}
