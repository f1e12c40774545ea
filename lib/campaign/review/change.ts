// A change as the judge sees it.

import type { Run } from "../../analysis/dataset/dataset.ts";
import type { Task } from "../../bench/task.ts";
import { fileRoles } from "../../metrics/footprint/file_roles.ts";
import { fileDiffs } from "../../system/git/diff.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { readTextIfAny } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { treeAt } from "../../system/git/tree.ts";
import { UsageError } from "../../system/errors.ts";
import { patchedSubmission, referencePatches } from "../../workspace/solutions.ts";

export interface ChangedFile {
  path: string;
  isTest: boolean;
  /** The lines of its diff, each led by `+`, `-`, a space or `@@`. */
  lines: string[];
}

/** The source and test files of a diff. Plans, notes and stray files would give a workflow away. */
export type Change = ChangedFile[];

/** What the judge is told of a task, and how to read a diff of it. */
export interface Subject {
  task: string;
  request: string;
  /** Empty if the task has none. */
  reference: Change;
  changeIn(diff: string): Change;
}

/** Line numbers tell the judge nothing, and those of a planted copy would not add up. */
const HUNK_RANGE = /^@@ .*? @@/;

export async function subjectOf(task: Task): Promise<Subject> {
  using solution = await patchedSubmission(task, referencePatches(task));
  const { gitDir, base, snapshots } = solution;
  const referenceDiff = await git(gitDir, ["diff", "--no-renames", base, snapshots.at(-1)!]);
  const roleOf = fileRoles({
    base: new Set((await treeAt(gitDir, base)).paths),
    expected: new Set(fileDiffs(referenceDiff).keys()),
    source: task.source,
  });
  const changeIn = (diff: string): Change =>
    [...fileDiffs(diff)]
      // A workflow keeps its own things in dot-folders.
      .filter(([path]) => !path.startsWith(".") && ["source", "test"].includes(roleOf(path)))
      .map(([path, hunks]) => ({
        path,
        isTest: roleOf(path) === "test",
        lines: hunks.trimEnd().split("\n").map((line) => line.replace(HUNK_RANGE, "@@")),
      }));
  const request = task.milestones.map(({ prompt }) => prompt.trim()).join("\n\n");
  return { task: task.name, request, reference: changeIn(referenceDiff), changeIn };
}

export function textOf(change: Change): string {
  return change.map(({ path, lines }) => [`file: ${path}`, ...lines].join("\n")).join("\n\n");
}

export function changeOf({ stored }: Run, subject: Subject): Change {
  const { diff } = new StoredRun(stored!.folder, stored!.meta).whole.paths;
  const text = readTextIfAny(diff);
  if (text !== null) return subject.changeIn(text);
  throw new UsageError(`${diff} is missing. Restore it, or set the run aside with \`retag\`.`);
}
