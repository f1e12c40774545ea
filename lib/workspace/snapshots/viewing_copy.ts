// work/<run>/ is a run's work to look at. It is made from what is stored, so it has none of the
// worker's hooks or git config.
import { join, relative, resolve } from "@std/path";
import type { Task } from "../../bench/task.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { sum } from "../../stats/summary.ts";
import { historyFolder, keepHistory } from "../../store/history.ts";
import { outOf, workFolder } from "../../store/out_folder.ts";
import { RUN_FILES, type StoredRun } from "../../store/stored_run.ts";
import { messageOf } from "../../system/errors.ts";
import { copyFiles, draftPath, remove, writeText } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { readCommit, scratchRepo, writeBranches } from "../../system/git/repo.ts";
import { changedPaths, treeAt } from "../../system/git/tree.ts";
import { announce } from "../../system/progress.ts";
import { placeInRepo } from "../bench_in_repo.ts";
import { layOver } from "../checkout.ts";
import { dependenciesFor } from "../dependencies.ts";
import { placeDependencies } from "../place_dependencies.ts";
import { taskRepo } from "../task_repo.ts";
import type { StoredWork } from "./bundle.ts";
import { checkOutExactly } from "./exact_bytes.ts";

export interface ViewingOptions {
  task: Task;
  work: StoredWork;
  /** Given to have the dependencies in the copy. It installs them if the cache has lost them. */
  installIn?: BenchSandbox;
}

/** A larger repo is not checked out whole for every run. */
const WHOLE_CHECKOUT_BYTES = 256 << 10;
const BLOCK_BYTES = 4096;

async function checkoutBytes(gitDir: string, commit: string): Promise<number> {
  const { entries } = await treeAt(gitDir, commit);
  return sum([...entries.values()].map(({ size }) => Math.max(size, BLOCK_BYTES)));
}

/** Makes a sparse checkout of the files that differ between the base and any of the commits. */
async function limitToChanges(
  gitDir: string,
  base: string,
  commits: readonly string[],
): Promise<void> {
  const [before, ...later] = await Promise.all([base, ...commits].map((id) => treeAt(gitDir, id)));
  const changed = later.map((after) => changedPaths(before, after));
  const patterns = changed.flat().map((path) => `/${path.replace(/[\\*[ \t\r\n]/g, "?")}\n`);
  writeText(join(gitDir, "info/sparse-checkout"), patterns.join("") || "!/*\n");
  const settings = "[core]\n\tsparseCheckout = true\n\tsparseCheckoutCone = false\n";
  Deno.writeTextFileSync(join(gitDir, "config"), settings, { append: true });
}

/** Lets the repo read the history that all runs share. The path is relative, so both can move. */
async function borrowHistory(gitDir: string, run: StoredRun, from: string): Promise<void> {
  const out = outOf(resolve(run.folder));
  const { repo: commit } = run.meta.conditions;
  await keepHistory(out, { gitDir: from, commit });
  const objects = join(historyFolder(out, commit), "objects");
  await scratchRepo(gitDir, { bare: false, like: commit, objectFolders: [objects] });
  const route = relative(join(gitDir, "objects"), objects);
  writeText(join(gitDir, "objects/info/alternates"), `${route}\n`);
}

/** The worker's commits are the history, and what it left uncommitted is uncommitted again. */
async function checkOutResult(
  folder: string,
  run: StoredRun,
  options: ViewingOptions,
): Promise<void> {
  const { work, installIn } = options;
  const gitDir = resolve(folder, ".git");
  if (work.history) await borrowHistory(gitDir, run, work.history);
  else await scratchRepo(gitDir, { bare: false, like: work.base, objectFolders: [] });
  copyFiles(join(work.gitDir, "objects/pack"), join(gitDir, "objects/pack"));
  const { result } = work;
  const [head] = (await readCommit(gitDir, result)).parents;
  await writeBranches(gitDir, { main: head });
  const isWhole = installIn ||
    await checkoutBytes(gitDir, run.meta.conditions.repo) <= WHOLE_CHECKOUT_BYTES;
  if (!isWhole) await limitToChanges(gitDir, work.base, [head, result]);
  await checkOutExactly(folder, result);
  // Only `reset` keeps the marks on the files that are not checked out.
  await git(folder, isWhole ? ["read-tree", head] : ["reset", "-q"]);
}

/** A failure is only a warning, since the run itself is whole. */
export async function writeViewingCopy(run: StoredRun, options: ViewingOptions): Promise<void> {
  const { task, installIn } = options;
  // In the team's own repo, its test runner would find the copy's tests.
  if (await placeInRepo(outOf(run.folder), task.repo.commit) !== null) return;
  const target = workFolder(run.folder);
  const draft = draftPath(target);
  try {
    await checkOutResult(draft, run, options);
    layOver(run.paths.artifacts, draft);
    remove(target);
    Deno.renameSync(draft, target);
    const dependencies = installIn && await dependenciesFor(task, await taskRepo(task), installIn);
    if (dependencies) {
      await placeDependencies(dependencies, { work: target, store: dependencies.store });
    }
  } catch (error) {
    remove(draft);
    announce(
      `warning: ${target} could not be made (${messageOf(error)}). ` +
        `The run's ${RUN_FILES.bundle} has the work.`,
    );
  }
}
