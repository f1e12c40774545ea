// A change as the judge sees it.

import { basename, extname } from "@std/path";
import type { Run } from "../../analysis/dataset/dataset.ts";
import type { Task } from "../../bench/task.ts";
import { isProse } from "../../languages/file_kinds.ts";
import { testsInWork } from "../../languages/test_files.ts";
import { fileRoles } from "../../metrics/footprint/file_roles.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { UsageError } from "../../system/errors.ts";
import { readTextIfAny } from "../../system/files.ts";
import { hunksAsText, readPatch } from "../../system/git/diff.ts";
import { git } from "../../system/git/git.ts";
import { changedPaths, treeAt } from "../../system/git/tree.ts";
import { plainWords } from "../../system/words.ts";
import { patchedSubmission, referencePatches } from "../../workspace/solutions.ts";

export interface ShownFile {
  path: string;
  role: "source" | "test" | "docs";
  /** The lines of its diff, each led by `+`, `-`, a space or `@@`. */
  lines: string[];
}

/**
 * The source and test files of a diff, and the documentation that is asked for.
 * Plans, notes and stray files would give a workflow away.
 */
export type ShownChange = ShownFile[];

/** What the judge is told of a task, and how to read a diff of it. */
export interface Subject {
  task: string;
  request: string;
  /** Empty if the task has none. */
  reference: ShownChange;
  changeIn(diff: string): ShownChange;
}

/** Line numbers tell the judge nothing, and those of a planted copy would not add up. */
const HUNK_RANGE = /^@@ .*? @@/;

export async function subjectOf(task: Task): Promise<Subject> {
  using solution = await patchedSubmission(task, referencePatches(task));
  const { gitDir, base, snapshots } = solution;
  const referenceDiff = await git(gitDir, ["diff", "--no-renames", base, snapshots.at(-1)!]);
  const trees = {
    base: await treeAt(gitDir, base),
    result: await treeAt(gitDir, snapshots.at(-1)!),
  };
  const expected = new Set(changedPaths(trees.base, trees.result));
  const roleOf = fileRoles({
    base: new Set(trees.base.paths),
    expected,
    source: task.source,
    isTest: await testsInWork(task, trees),
  });
  const request = task.milestones.map(({ prompt }) => prompt.trim()).join("\n\n");
  // "The README" names the repo's README.md, but "a plan" names no new plan.md.
  const isNamed = (path: string): boolean => {
    const stem = basename(path, extname(path)).toLowerCase();
    return request.includes(basename(path)) ||
      trees.base.entries.has(path) && plainWords(request).includes(stem);
  };
  const shownRole = (path: string): ShownFile["role"] | null => {
    const role = roleOf(path);
    if (role === "source" || role === "test") return role;
    return isProse(path) && (expected.has(path) || isNamed(path)) ? "docs" : null;
  };
  const changeIn = (diff: string): ShownChange =>
    readPatch(diff).flatMap((file) => {
      // A workflow keeps its own things in dot-folders.
      const role = file.path.startsWith(".") ? null : shownRole(file.path);
      const lines = hunksAsText(file).trimEnd().split("\n");
      const shown = lines.map((line) => line.replace(HUNK_RANGE, "@@"));
      return role ? [{ path: file.path, role, lines: shown }] : [];
    });
  return { task: task.name, request, reference: changeIn(referenceDiff), changeIn };
}

export function textOf(change: ShownChange): string {
  return change.map(({ path, lines }) => [`file: ${path}`, ...lines].join("\n")).join("\n\n");
}

export function changeOf({ stored }: Run, subject: Subject): ShownChange {
  const { diff } = new StoredRun(stored!.folder, stored!.meta).whole.paths;
  const text = readTextIfAny(diff);
  if (text !== null) return subject.changeIn(text);
  throw new UsageError(`${diff} is missing. Restore it, or set the run aside with \`retag\`.`);
}
