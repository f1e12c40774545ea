// A task file's first line names the commits that it was made from.

import { join } from "@std/path";
import { readTextIfAny } from "../system/files.ts";
import type { Bench } from "./bench.ts";

export function originLine(commits: readonly string[]): string {
  return `Made from ${commits.length > 1 ? "commits" : "commit"} ${commits.join(", ")}.`;
}

/** Oldest first. None for a task that was written by hand. */
export function originsOf({ root }: Pick<Bench, "root">, task: string): string[] {
  const text = readTextIfAny(join(root, "tasks", `${task}.jsonc`)) ?? "";
  return /\/\/ Made from commits? ([0-9a-f, ]{40,})\./.exec(text)?.[1].split(", ") ?? [];
}

/**
 * Maps each task to the one that stands in its place, since both hold the same commit.
 * A feature stands in for its commits, and for a smaller feature.
 */
export function overlappingTasks(bench: Bench, tasks: readonly string[]): Map<string, string> {
  const largestFirst = tasks.map((name) => ({ name, commits: originsOf(bench, name) }))
    .sort((a, b) => b.commits.length - a.commits.length);
  const features = new Map<string, string>();
  const overlapping = new Map<string, string>();
  for (const { name, commits } of largestFirst) {
    const feature = commits.map((commit) => features.get(commit)).find(Boolean);
    if (feature) overlapping.set(name, feature);
    else if (commits.length > 1) { for (const commit of commits) features.set(commit, name); }
  }
  return overlapping;
}
