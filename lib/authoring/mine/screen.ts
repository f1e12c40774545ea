import { inlineChanges } from "../../languages/inline_tests.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { changesBetween, type FileChange } from "../../system/git/diff.ts";
import { readFileAt, type Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { linesOf, sourceEdits } from "../change/edits.ts";
import { AS_USER, branchesWithin, type History, type LogEntry } from "./history.ts";
import type { Rejection } from "./reasons.ts";

export interface Criteria {
  /** The most source lines that a change may add and remove. */
  maxLines: number;
  /** Globs or folders, in one of which a change must edit source. */
  paths?: string[];
  testFiles?: string[];
}

/** A feature's branch may take in one other. A release branch takes in many. */
const MOST_BRANCHES = 1;

/** It reads only the changed files, since a partial clone would fetch each one that is listed. */
async function hasInlineChanges(
  { folder }: History,
  { id, parents }: LogEntry,
  edits: readonly FileChange[],
): Promise<boolean> {
  const sideAt = (commit: string, side: "oldMode" | "mode"): Tree => {
    const paths = edits.filter((edit) => edit[side] !== null).map(({ path }) => path);
    const read = async (path: string): Promise<string> =>
      paths.includes(path) ? await readFileAt({ gitDir: folder, commit }, path, AS_USER) : "";
    return { paths, read };
  };
  const trees = { base: sideAt(parents[0], "oldMode"), result: sideAt(id, "mode") };
  return (await inlineChanges(trees, trees.base.paths)).length > 0;
}

/** Why a commit is not worth building, going by its diff alone. Null if it is. */
export async function screen(
  history: History,
  commit: LogEntry,
  { maxLines, paths, testFiles }: Criteria,
): Promise<Rejection | null> {
  const [base] = commit.parents;
  if (!base) return { reason: "no_parent" };
  const edits = await changesBetween(history.folder, [base, commit.id], AS_USER);
  const isTest = testFiles ? globMatcher(testFiles) : isNamedLikeTest;
  const source = sourceEdits(edits, isTest);
  if (source.length === 0) return { reason: "no_source" };
  if (paths) {
    const isWanted = globMatcher(paths.flatMap((path) => [path, `${path}/**`]));
    if (!source.some(({ path }) => isWanted(path))) return { reason: "outside_path" };
  }
  if (!edits.some(({ path }) => isTest(path)) && !await hasInlineChanges(history, commit, edits)) {
    return { reason: "no_tests" };
  }
  const lines = linesOf(source);
  if (lines > maxLines) return { reason: "too_large", detail: `${lines} lines of source` };
  if (await branchesWithin(history, commit) > MOST_BRANCHES) return { reason: "several_changes" };
  return null;
}
