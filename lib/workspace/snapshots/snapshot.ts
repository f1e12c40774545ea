import { basename, dirname, join } from "@std/path";
import { snapshotMessage } from "../../store/history.ts";
import { markEmptyFolders } from "../../system/empty_folders.ts";
import { exists, remove, unlock, walk } from "../../system/files.ts";
import { git, gitList, nulList, tryGit, workTreeFlags } from "../../system/git/git.ts";
import { commitIndex, writeBranches } from "../../system/git/repo.ts";
import { type GitTree, indexInfo, SUBMODULE_MODE, treeAt } from "../../system/git/tree.ts";
import { redactFile } from "../../system/redact_file.ts";
import { convertWhereLossless, stopConverting } from "./exact_bytes.ts";
import type { SnapshotRepo } from "./snapshot_repo.ts";
import { importHistory } from "./worker_history.ts";

export interface Snapshot {
  commit: string;
  /** The worker's latest commit, which is the snapshot's parent. */
  head: string;
  /** Files that git ignores, such as a workflow's notes. */
  ignored: string[];
}

function nameHoldsSecret({ work, redactor }: SnapshotRepo, path: string): boolean {
  if (redactor.longestSecret === 0) return false;
  const full = join(work, path);
  const linkTarget = Deno.lstatSync(full).isSymlink ? Deno.readLinkSync(full) : "";
  return redactor.finds(`${path} ${linkTarget}`);
}

/** We list them, since `git add` would record a nested repo as a pointer and lose its files. */
function listFiles(repo: SnapshotRepo, base: GitTree["entries"]): string[] {
  const leftOut = repo.leftOut.map((folder) => folder.replace(/\/?$/, "/"));
  const isLeftOut = (path: string): boolean =>
    `/${path}/`.includes("/node_modules/") ||
    leftOut.some((folder) => `${path}/`.startsWith(folder));
  const holdsBaseFile = (folder: string): boolean =>
    base.has(folder) || [...base.keys()].some((path) => path.startsWith(`${folder}/`));
  const isSkipped = (path: string): boolean =>
    basename(path) === ".git" || (isLeftOut(path) && !holdsBaseFile(path));
  return walk(repo.work, isSkipped).filter((path) =>
    base.has(path) || !nameHoldsSecret(repo, path)
  );
}

/** Those of the paths that a `.gitignore` matches. */
async function ignoredAmong(repo: SnapshotRepo, paths: readonly string[]): Promise<Set<string>> {
  const folders = new Set(paths.flatMap(foldersAbove));
  if (![...folders].some((folder) => exists(join(repo.work, folder, ".gitignore")))) {
    return new Set();
  }
  const args = [...workTreeFlags(repo), "check-ignore", "--no-index", "-z", "--stdin"];
  // Without the "./", git would read a name that starts with a colon as a pattern.
  const input = nulList(paths.map((path) => `./${path}`));
  const { stdout } = await tryGit(repo.work, args, { input });
  return new Set(stdout.split("\0").filter(Boolean).map((path) => path.slice("./".length)));
}

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [parent] : [parent, ...foldersAbove(parent)];
}

async function stage(repo: SnapshotRepo, paths: readonly string[]): Promise<void> {
  const args = [...workTreeFlags(repo), "update-index", "--add", "--replace", "-z", "--stdin"];
  await git(repo.work, args, { input: nulList(paths) });
}

/** Fills a new index with the files as they are, and the submodules as the base has them. */
async function stageAnew(
  repo: SnapshotRepo,
  { files, base }: { files: readonly string[]; base: GitTree["entries"] },
): Promise<void> {
  stopConverting(repo.gitDir);
  remove(join(repo.gitDir, "index"));
  remove(join(repo.gitDir, "index.lock"));
  const submodules = [...base].filter(([, { mode }]) => mode === SUBMODULE_MODE);
  if (submodules.length > 0) {
    const input = nulList(submodules.map(indexInfo));
    await git(repo.gitDir, ["update-index", "-z", "--index-info"], { input });
  }
  const inSubmodule = (path: string): boolean =>
    submodules.some(([folder]) => path.startsWith(`${folder}/`));
  await stage(repo, files.filter((path) => !inSubmodule(path)));
}

/** Takes credentials out of the staged files that differ from the base. */
async function redactChanges(repo: SnapshotRepo): Promise<void> {
  const { work, gitDir, base, redactor } = repo;
  if (redactor.longestSecret === 0) return;
  const args = ["diff-index", "--cached", "--name-only", "--diff-filter=AMT", "-z", base];
  const changed = await gitList(gitDir, args);
  const redacted = changed.filter((path) => redactFile(join(work, path), redactor));
  if (redacted.length > 0) await stage(repo, redacted);
}

/** The base must stay in the history, also where the worker has rewritten it. */
async function parentsFor({ gitDir, base }: SnapshotRepo, head: string): Promise<string[]> {
  if (head === base) return [head];
  const { code } = await tryGit(gitDir, ["merge-base", "--is-ancestor", base, head]);
  return code === 0 ? [head] : [head, base];
}

function workerBranchName(branch: string): string {
  return `worker/${branch.replaceAll("/", "--").replace(/[^\w-]/g, "_")}`;
}

async function takeSnapshot(repo: SnapshotRepo, name: string): Promise<Snapshot> {
  const { work, gitDir, keepsEveryFile } = repo;
  const { head, branches } = await importHistory(work, repo);
  const { entries: base } = await treeAt(gitDir, repo.base);
  const { entries: committed } = await treeAt(gitDir, head);
  if (keepsEveryFile) markEmptyFolders(work);
  const files = listFiles(repo, base);
  const untracked = files.filter((path) => !base.has(path) && !committed.has(path));
  const ignored = await ignoredAmong(repo, keepsEveryFile ? [] : untracked);

  await stageAnew(repo, { files: files.filter((path) => !ignored.has(path)), base });
  await redactChanges(repo);
  const hasAttributes = files.some((path) => basename(path) === ".gitattributes");
  const verbatim = hasAttributes ? await convertWhereLossless(repo) : [];

  const commit = await commitIndex(gitDir, {
    parents: await parentsFor(repo, head),
    message: snapshotMessage(name, verbatim),
  });
  const ofWorker = Object.entries(branches).map(([branch, id]) => [workerBranchName(branch), id]);
  // A kill may have caught git at work.
  for (const path of walk(join(gitDir, "refs")).filter((path) => path.endsWith(".lock"))) {
    remove(join(gitDir, "refs", path));
  }
  await writeBranches(gitDir, { ...Object.fromEntries(ofWorker), [name]: commit });
  return { commit, head, ignored: [...ignored] };
}

/** Commits all that is in the work copy, committed or not, as the branch `name` of our repo. */
export async function snapshot(repo: SnapshotRepo, name: string): Promise<Snapshot> {
  try {
    return await takeSnapshot(repo, name);
  } catch {
    // The worker may have taken away our permission to read a file.
    unlock(repo.work);
    return await takeSnapshot(repo, name);
  }
}
