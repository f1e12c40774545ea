// runs/.history holds the tasks' git history once, for all the bundles and checkouts that need it.

import { join } from "@std/path";
import { exists, makeFolder, namesIn, remove } from "../system/files.ts";
import { git, isCommitId, objectFormat } from "../system/git/git.ts";
import { initRepo, readCommit } from "../system/git/repo.ts";
import { withLock } from "../system/lock.ts";
import { liveFolder, runsFolder } from "./out_folder.ts";

/** A repo holds objects of one hash only. */
const FOLDERS = { sha1: ".history", sha256: ".history-sha256" };

/** The bare repo for this commit. It has a branch named for each commit that a task starts from. */
export function historyFolder(out: string, commit: string): string {
  return join(runsFolder(out), FOLDERS[objectFormat(commit)]);
}

export function hasHistory(out: string, commit: string): boolean {
  return exists(join(historyFolder(out, commit), "refs/heads", commit));
}

/** Adds a commit's history, from a repo that has it. Git takes only the objects that are new. */
export async function keepHistory(
  out: string,
  from: { gitDir: string; commit: string },
): Promise<void> {
  if (hasHistory(out, from.commit)) return;
  const store = historyFolder(out, from.commit);
  await withLock(join(liveFolder(out), "history.lock"), async () => {
    if (hasHistory(out, from.commit)) return;
    if (!exists(join(store, "HEAD"))) {
      await initRepo(makeFolder(store), { bare: true, like: from.commit });
    }
    // A kill may have caught git at work.
    for (const lock of ["shallow.lock", `refs/heads/${from.commit}.lock`]) {
      remove(join(store, lock));
    }
    const branch = `${from.commit}:refs/heads/${from.commit}`;
    const flags = ["-q", "--no-tags", "--update-shallow"];
    await git(store, ["fetch", ...flags, "--", from.gitDir, branch]);
    // It names a folder of this machine.
    remove(join(store, "FETCH_HEAD"));
  });
}

export async function copyHistory(source: string, out: string): Promise<void> {
  const branches = Object.values(FOLDERS)
    .flatMap((folder) => namesIn(join(runsFolder(source), folder, "refs/heads")));
  for (const commit of branches.filter(isCommitId)) {
    await keepHistory(out, { gitDir: historyFolder(source, commit), commit });
  }
}

/** Starts the line of a snapshot's message that lists the files to check out unconverted. */
const VERBATIM = "Verbatim: ";

export function snapshotMessage(name: string, verbatim: readonly string[]): string {
  return `Snapshot: ${name}\n\n${VERBATIM}${JSON.stringify(verbatim)}`;
}

/** Null for a commit whose message has no such list. */
export async function verbatimPaths(repo: string, commit: string): Promise<string[] | null> {
  const { message } = await readCommit(repo, commit);
  const listed = message.split("\n").find((line) => line.startsWith(VERBATIM));
  return listed ? JSON.parse(listed.slice(VERBATIM.length)) : null;
}
