import { basename, join } from "@std/path";
import { markEmptyFolders } from "../../system/empty_folders.ts";
import { remove, unlock, walk } from "../../system/files.ts";
import { git, gitList, nulList, tryGit } from "../../system/git.ts";
import { writeBranch } from "../../system/git_folder.ts";
import { redactFile } from "../../system/redact_file.ts";
import type { Redactor } from "../../system/secrets.ts";
import { convertWhereLossless, snapshotMessage, stopConverting } from "./exact_bytes.ts";
import { importHistory } from "./worker_history.ts";

/** A work copy, and our own repo beside it, out of the worker's reach. */
export interface SnapshotRepo {
  work: string;
  gitDir: string;
  /** The task's repo, whose objects `gitDir` borrows. */
  taskGitDir: string;
  base: string;
  /** Dependencies and the agent's own folders, which are not the worker's work. */
  leftOut: readonly string[];
  /** A foreign task's verifier looks at the folder, with what git ignores and its empty folders. */
  asFolder?: boolean;
  redactor: Redactor;
}

export interface Snapshot {
  commit: string;
  /** The worker's latest commit, which is the snapshot's parent. */
  head: string;
  /** Files that git ignores, such as a workflow's notes. */
  ignored: string[];
}

function givesSecretAway({ work, redactor }: SnapshotRepo, path: string): boolean {
  if (redactor.reach === 0) return false;
  const link = Deno.lstatSync(join(work, path)).isSymlink
    ? Deno.readLinkSync(join(work, path))
    : "";
  return redactor.finds(`${path} ${link}`);
}

async function takeSnapshot(snapshotRepo: SnapshotRepo, name: string): Promise<Snapshot> {
  const { work, gitDir, base, leftOut, redactor } = snapshotRepo;
  const { head, branches } = await importHistory(work, snapshotRepo);
  const inTree = [`--git-dir=${gitDir}`, `--work-tree=${work}`];
  const baseEntries = await gitList(gitDir, ["ls-tree", "-r", "-z", base]);
  const inBase = new Set(baseEntries.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  const committed = head === base
    ? inBase
    : new Set(await gitList(gitDir, ["ls-tree", "-r", "-z", "--name-only", head]));
  const isLeftOut = (path: string): boolean =>
    `/${path}/`.includes("/node_modules/") ||
    leftOut.some((folder) => `${path}/`.startsWith(folder.replace(/\/?$/, "/")));
  const holdsBaseFile = (folder: string): boolean =>
    inBase.has(folder) || [...inBase].some((path) => path.startsWith(`${folder}/`));
  if (snapshotRepo.asFolder) markEmptyFolders(work);
  // Listed by us, since `git add` would record a nested repo as a pointer and lose its files.
  const files = walk(
    work,
    (path) => basename(path) === ".git" || (isLeftOut(path) && !holdsBaseFile(path)),
  )
    .filter((path) => inBase.has(path) || !givesSecretAway(snapshotRepo, path));

  const untracked = files.filter((path) =>
    !snapshotRepo.asFolder && !inBase.has(path) && !committed.has(path)
  );
  const checked = await tryGit(work, [...inTree, "check-ignore", "--no-index", "-z", "--stdin"], {
    input: nulList(untracked.map((path) => `./${path}`)),
  });
  const ignored = new Set(checked.stdout.split("\0").filter(Boolean).map((path) => path.slice(2)));
  const add = (paths: readonly string[]): Promise<string> =>
    git(work, [...inTree, "update-index", "--add", "--replace", "-z", "--stdin"], {
      input: nulList(paths),
    });
  stopConverting(gitDir);
  remove(join(gitDir, "index"));
  remove(join(gitDir, "index.lock"));
  const submodules = baseEntries.filter((entry) => entry.startsWith("160000 "));
  if (submodules.length > 0) {
    await git(gitDir, ["update-index", "-z", "--index-info"], { input: nulList(submodules) });
  }
  const inSubmodule = (path: string): boolean =>
    submodules.some((entry) => path.startsWith(`${entry.split("\t")[1]}/`));
  await add(files.filter((path) => !ignored.has(path) && !inSubmodule(path)));
  const changed = await gitList(gitDir, [
    "diff-index",
    "--cached",
    "--name-only",
    "--diff-filter=AMT",
    "-z",
    base,
  ]);
  const redacted = changed.filter((path) => redactFile(join(work, path), redactor));
  if (redacted.length > 0) await add(redacted);
  const hasAttributes = files.some((path) => basename(path) === ".gitattributes");
  const verbatim = hasAttributes ? await convertWhereLossless(snapshotRepo) : [];

  const onBase = head === base ||
    (await tryGit(gitDir, ["merge-base", "--is-ancestor", base, head])).code === 0;
  const parents = (onBase ? [head] : [head, base]).flatMap((parent) => ["-p", parent]);
  const tree = await git(gitDir, ["write-tree"]);
  const commit = await git(gitDir, ["commit-tree", tree, ...parents], {
    input: snapshotMessage(name, verbatim),
  });
  for (const [branch, id] of Object.entries(branches)) {
    writeBranch(gitDir, `worker/${branch.replaceAll("/", "--").replace(/[^\w-]/g, "_")}`, id);
  }
  writeBranch(gitDir, name, commit);
  return { commit, head, ignored: [...ignored] };
}

/** Commits all that is in the work copy, committed or not, as the branch `name` of our repo. */
export async function snapshot(snapshotRepo: SnapshotRepo, name: string): Promise<Snapshot> {
  try {
    return await takeSnapshot(snapshotRepo, name);
  } catch {
    // The worker may have locked a file.
    unlock(snapshotRepo.work);
    return await takeSnapshot(snapshotRepo, name);
  }
}
