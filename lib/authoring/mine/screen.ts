import { inlineChanges, mayHoldInlineTests } from "../../languages/inline_tests.ts";
import { treeAt } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { editsBetween, linesOf, sourceEdits } from "../change/edits.ts";
import { isUsualTest } from "../change/layout.ts";
import { AS_USER, branchesWithin, type Commit, type History } from "./history.ts";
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

async function hasInlineChanges(
  { folder }: History,
  { id, parents }: Commit,
  paths: readonly string[],
): Promise<boolean> {
  if (!paths.some(mayHoldInlineTests)) return false;
  const base = await treeAt(folder, parents[0], AS_USER);
  const result = await treeAt(folder, id, AS_USER);
  return (await inlineChanges({ base, result }, paths)).length > 0;
}

/** Why a commit is not worth building, going by its diff alone. Null if it is. */
export async function screen(
  history: History,
  commit: Commit,
  { maxLines, paths, testFiles }: Criteria,
): Promise<Rejection | null> {
  const [base] = commit.parents;
  if (!base) return { reason: "no_parent" };
  const edits = await editsBetween(history.folder, { base, commit: commit.id }, AS_USER);
  const isTest = testFiles ? globMatcher(testFiles) : isUsualTest;
  const source = sourceEdits(edits, isTest);
  if (source.length === 0) return { reason: "no_source" };
  if (paths) {
    const isWanted = globMatcher(paths.flatMap((path) => [path, `${path}/**`]));
    if (!source.some(({ path }) => isWanted(path))) return { reason: "outside_path" };
  }
  const changed = edits.map(({ path }) => path);
  if (!changed.some(isTest) && !await hasInlineChanges(history, commit, changed)) {
    return { reason: "no_tests" };
  }
  const lines = linesOf(source);
  if (lines > maxLines) return { reason: "too_large", detail: `${lines} lines of source` };
  if (await branchesWithin(history, commit) > MOST_BRANCHES) return { reason: "several_changes" };
  return null;
}
