import { join } from "@std/path";
import type { Task } from "../../bench/task.ts";
import type { CheckSpec, OracleSpec } from "../../bench/task_schema.ts";
import type { Reach } from "../../sandbox/proxy/hosts.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { copyFiles, readTextIfAny, writeText } from "../../system/files.ts";
import { git, gitList } from "../../system/git/git.ts";
import { scratchRepo, writeBranches } from "../../system/git/repo.ts";
import { clearWay } from "../../workspace/checkout.ts";
import { checkOutExactly, checkOutPaths } from "../../workspace/snapshots/exact_bytes.ts";
import type { Submission } from "../../workspace/solutions.ts";
import { overwritesFor } from "./overwrites.ts";

export interface Scoring {
  task: Task;
  submission: Submission;
  sandbox: BenchSandbox;
  /** What the worker could reach, if the work is a run's. */
  network?: Reach;
  signal?: AbortSignal;
}

/** Where a submission's objects are. A sandbox must show these for git to work in a copy. */
export function objectFolders({ gitDir }: Submission): string[] {
  const objects = join(gitDir, "objects");
  return [
    objects,
    ...(readTextIfAny(join(objects, "info", "alternates")) ?? "").split("\n").filter(Boolean),
  ];
}

/** The files in which the snapshot adds or removes an occurrence of `text`. */
export function changedMentions(
  text: string,
  { submission: { gitDir, base }, snapshot }: { submission: Submission; snapshot: string },
  { inBinaries = false }: { inBinaries?: boolean } = {},
): Promise<string[]> {
  return gitList(gitDir, [
    "diff",
    "--name-only",
    "-z",
    ...inBinaries ? ["--text"] : [],
    `-S${text}`,
    base,
    snapshot,
  ]);
}

/** Makes the copy that a check sees: the snapshot as uncommitted changes on the base. */
export async function checkOutSnapshot(
  spec: CheckSpec | OracleSpec,
  { task, submission, snapshot }: Scoring & { snapshot: string },
  work: string,
): Promise<void> {
  const gitDir = await scratchRepo(join(work, ".git"), {
    bare: false,
    objectFolders: objectFolders(submission),
  });
  await checkOutExactly(work, snapshot);
  await writeBranches(gitDir, { main: submission.base });
  await git(gitDir, ["read-tree", submission.base]);
  const overwrites = await overwritesFor(spec, { task, submission, snapshot });
  for (const { path } of overwrites) clearWay(work, path);
  const fromBase = overwrites.filter(({ source }) => source === "base").map(({ path }) => path);
  await checkOutPaths(work, fromBase);
  for (const overwrite of overwrites) {
    if (overwrite.source === "merged") writeText(clearWay(work, overwrite.path), overwrite.text);
    if (overwrite.source !== "overlay") continue;
    clearWay(work, overwrite.path);
    copyFiles(overwrite.folder, work, [overwrite.path]);
  }
}
