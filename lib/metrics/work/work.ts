import { type Tree, treeAt, type TreePair } from "./snapshots.ts";

/** A worker's result or a solution, in git. */
export interface Work {
  /** The git directory. */
  repo: string;
  base: string;
  /** A commit for each milestone. In a run, its first parent is the worker's latest commit. */
  snapshots: readonly string[];
  /** The files at the base, then after each milestone. */
  trees: readonly Tree[];
}

export async function readWork(
  { gitDir, base, snapshots }: { gitDir: string; base: string; snapshots: readonly string[] },
): Promise<Work> {
  const trees = await Promise.all([base, ...snapshots].map((commit) => treeAt(gitDir, commit)));
  return { repo: gitDir, base, snapshots, trees };
}

export function wholeChange({ trees }: Work): TreePair {
  return { before: trees[0], after: trees.at(-1)! };
}

/** Milestones count from 1. */
export function milestoneChange({ trees }: Work, milestone: number): TreePair {
  return { before: trees[milestone - 1], after: trees[milestone] };
}
