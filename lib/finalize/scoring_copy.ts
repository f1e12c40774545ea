import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { CheckSpec, OracleSpec, SetupSpec } from "../bench/task_schema.ts";
import { BlockedError } from "../system/errors.ts";
import { copyFiles, readTextIfAny, writeText } from "../system/files.ts";
import { git, gitList } from "../system/git.ts";
import { scratchRepo, writeBranch } from "../system/git_folder.ts";
import { treeAt } from "../system/git_tree.ts";
import { clearWay } from "../workspace/checkout.ts";
import { type Dependencies, dependenciesFor, dependencyKey } from "../workspace/dependencies.ts";
import type { Isolation } from "../workspace/isolation.ts";
import type { Submission } from "../workspace/solutions.ts";
import { checkOutExactly, checkOutPaths } from "./exact_bytes.ts";
import { languagesOf, overwritesFor } from "./overwrites.ts";

export interface Scoring {
  task: Task;
  submission: Submission;
  isolation: Isolation;
  signal?: AbortSignal;
}

/** The object folders that a submission's commits lie in. A sandbox must show them for git to work in a copy. */
export function objectFolders({ gitDir }: Submission): string[] {
  const objects = join(gitDir, "objects");
  return [objects, ...(readTextIfAny(join(objects, "info", "alternates")) ?? "").split("\n").filter(Boolean)];
}

/** The paths in which a snapshot has a text more or less often than the base. */
export function changedMentions(
  text: string,
  { submission: { gitDir, base }, snapshot }: { submission: Submission; snapshot: string },
  { inBinaries = false }: { inBinaries?: boolean } = {},
): Promise<string[]> {
  return gitList(gitDir, ["diff", "--name-only", "-z", ...inBinaries ? ["--text"] : [], `-S${text}`, base, snapshot]);
}

/** Checks a snapshot out as uncommitted changes on the base, with a `.git` of our own, as a check is to see it. */
export async function checkOutSnapshot(
  spec: CheckSpec | OracleSpec,
  { task, submission, snapshot }: Scoring & { snapshot: string },
  work: string,
): Promise<void> {
  const gitDir = await scratchRepo(join(work, ".git"), { bare: false, objectFolders: objectFolders(submission) });
  writeBranch(gitDir, "main", submission.base);
  await checkOutExactly(work, snapshot);
  await git(work, ["read-tree", submission.base]);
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

const NETWORK_FAULT = /ENOTFOUND|EAI_AGAIN|ECONNRE|ETIMEDOUT|ENETUNREACH|ENOSPC|\b(429|50[0-4])\b|name resolution/;

/** The set-up that installs what a snapshot asks for; null if it asks for the same as the base. */
async function changedSetup({ task, submission }: Scoring, snapshot: string): Promise<SetupSpec | null> {
  const { gitDir, base } = submission;
  const languages = languagesOf(task);
  let setup = task.setup;
  if (languages.length > 0) {
    const [before, result] = await Promise.all([treeAt(gitDir, base), treeAt(gitDir, snapshot)]);
    for (const language of languages) setup = await language.setupAfter(setup, { base: before, result }) ?? setup;
  }
  if (!setup) return null;
  if (setup !== task.setup) return setup;
  const keys = await Promise.all([base, snapshot].map((commit) => dependencyKey(setup, { gitDir, commit })));
  return keys[0] === keys[1] ? null : setup;
}

/** What the snapshot asks for. If that cannot be installed it is the worker's fault, and the base's serve. */
export async function snapshotDependencies(
  { task, submission, isolation }: Scoring,
  snapshot: string,
): Promise<{ dependencies: Dependencies | null; flags: string[] }> {
  const { gitDir, base } = submission;
  const ofBase = (): Promise<Dependencies | null> => dependenciesFor(task, { gitDir, commit: base });
  const setup = await changedSetup({ task, submission, isolation }, snapshot);
  if (!setup) return { dependencies: await ofBase(), flags: [] };
  try {
    const dependencies = await dependenciesFor({ ...task, setup }, { gitDir, commit: snapshot, untrusted: isolation });
    return { dependencies, flags: ["the worker changed the dependencies"] };
  } catch (error) {
    if (!(error instanceof BlockedError) || NETWORK_FAULT.test(error.message)) throw error;
    return {
      dependencies: await ofBase(),
      flags: ["the worker's dependencies did not install, so the base's were used"],
    };
  }
}
