import { dirname, join } from "@std/path";
import type { Task } from "../../bench/task.ts";
import type { CheckSpec, OracleSpec } from "../../bench/task_schema.ts";
import { languageOf } from "../../languages/registry.ts";
import type { CodeLine } from "../../languages/test_files.ts";
import type { Reach } from "../../sandbox/proxy/hosts.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { distinct } from "../../system/collections.ts";
import {
  clearWay,
  copyFile,
  isInside,
  namesIn,
  readTextIfAny,
  realPath,
  statOf,
  writeText,
} from "../../system/files.ts";
import { readPatch } from "../../system/git/diff.ts";
import { git, gitList } from "../../system/git/git.ts";
import { scratchRepo, writeBranches } from "../../system/git/repo.ts";
import { checkOutExactly, checkOutPaths } from "../../workspace/snapshots/exact_bytes.ts";
import type { Submission } from "../../workspace/solutions.ts";
import { languagesOf, overwritesFor, type ScoredSnapshot, snapshotChange } from "./overwrites.ts";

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

/** The lines of code that the snapshot adds. */
export async function addedCode(
  { submission: { gitDir, base }, snapshot }: { submission: Submission; snapshot: string },
): Promise<CodeLine[]> {
  const diff = await git(gitDir, ["diff", "--no-renames", "-U0", base, snapshot]);
  return readPatch(diff).filter(({ path }) => languageOf(path))
    .flatMap(({ path, added }) => added.map(({ text }) => ({ from: path, line: text })));
}

/** The text of an ordinary file of a copy. Null for any other, since a link could lead out of it. */
export function readInCopy(work: string, path: string): string | null {
  const file = join(work, path);
  const isOrdinary = statOf(file)?.isFile && isInside(realPath(file), realPath(work));
  return isOrdinary ? Deno.readTextFileSync(file) : null;
}

/** Renames what the tests declare, where the worker's source has taken the same name. */
async function keepNamesApart(work: string, scored: ScoredSnapshot): Promise<void> {
  for (const { extension, neverShipped, avoidClashes } of languagesOf(scored.task)) {
    if (!avoidClashes || scored.submission.isReference) continue;
    const { changed } = await snapshotChange(scored);
    for (
      const folder of distinct(
        changed.filter((path) => extension.test(path)).map((path) => dirname(path)),
      )
    ) {
      const files = namesIn(join(work, folder)).map((name) => join(folder, name))
        .filter((path) => extension.test(path))
        .map((path) => [path, readInCopy(work, path) ?? ""] as const);
      const tests = new Map(files.filter(([path]) => neverShipped?.test(path)));
      const source = new Map(files.filter(([path]) => !tests.has(path)));
      for (const [path, text] of await avoidClashes(tests, source)) {
        writeText(clearWay(work, path), text);
      }
    }
  }
}

/** Makes the copy that a check sees: the snapshot as uncommitted changes on the base. */
export async function checkOutSnapshot(
  spec: CheckSpec | OracleSpec,
  scored: ScoredSnapshot,
  work: string,
): Promise<void> {
  const { submission, snapshot } = scored;
  const gitDir = await scratchRepo(join(work, ".git"), {
    bare: false,
    like: snapshot,
    objectFolders: objectFolders(submission),
  });
  await checkOutExactly(work, snapshot);
  await writeBranches(gitDir, { main: submission.base });
  await git(gitDir, ["read-tree", submission.base]);
  const overwrites = await overwritesFor(spec, scored);
  for (const { path } of overwrites) clearWay(work, path);
  const fromBase = overwrites.filter(({ source }) => source === "base").map(({ path }) => path);
  await checkOutPaths(work, fromBase);
  for (const overwrite of overwrites) {
    if (overwrite.source === "merged") writeText(clearWay(work, overwrite.path), overwrite.text);
    if (overwrite.source === "overlay") copyFile(overwrite.file, clearWay(work, overwrite.path));
  }
  if ("files" in spec) await keepNamesApart(work, scored);
}
