// The worker's `.git` is read as plain files and never given to git, so no hook or config that the
// worker left there can run.
import { join } from "@std/path";
import { copyFiles, exists, realPath, walk } from "../../system/files.ts";
import { git, isCommitId, tryGit } from "../../system/git/git.ts";
import { secretSpans } from "../../system/redact_file.ts";
import type { SnapshotRepo } from "./snapshot_repo.ts";

export interface WorkerHistory {
  /** The worker's latest commit; the base if it made none that can be kept. */
  head: string;
  branches: Record<string, string>;
}

const OBJECT_FILE = /^([0-9a-f]{2}\/[0-9a-f]{38,62}|pack\/pack-\w+\.(pack|idx))$/;
const BRANCH_PREFIX = "refs/heads/";
/** A branch becomes a file's name. */
const LONGEST_REF = 200;

/** Whether a file is there, and no link leads to it. */
function isDirect(path: string): boolean {
  return exists(path) && realPath(path) === path;
}

/** What HEAD and each branch point at. The values are the worker's text, and may be anything. */
function readRefs(gitDir: string): Map<string, string> {
  const read = (name: string): string => {
    const path = join(gitDir, name);
    return isDirect(path) && Deno.statSync(path).isFile ? Deno.readTextFileSync(path).trim() : "";
  };
  const refs = new Map<string, string>();
  for (const [, id, ref] of read("packed-refs").matchAll(/^(\w{40,64}) (refs\/heads\/.+)$/gm)) {
    refs.set(ref, id);
  }
  for (const name of walk(join(gitDir, BRANCH_PREFIX))) {
    refs.set(BRANCH_PREFIX + name, read(BRANCH_PREFIX + name));
  }
  const head = read("HEAD");
  return refs.set("HEAD", refs.get(head.replace(/^ref: /, "")) ?? head);
}

function copyNewObjects(workerGitDir: string, { gitDir, taskGitDir }: SnapshotRepo): void {
  const objects = join(workerGitDir, "objects");
  const isKnown = (path: string): boolean =>
    [taskGitDir, gitDir].some((repo) => exists(join(repo, "objects", path)));
  const paths = walk(objects).filter((path) =>
    OBJECT_FILE.test(path) && !isKnown(path) && isDirect(join(objects, path))
  );
  copyFiles(objects, join(gitDir, "objects"), paths);
}

async function isWholeCommit(commit: string, { gitDir, base }: SnapshotRepo): Promise<boolean> {
  const { stdout: type } = await tryGit(gitDir, ["cat-file", "-t", commit]);
  const args = ["rev-list", "--quiet", "--objects", commit, "--not", base];
  return type === "commit\n" && (await tryGit(gitDir, args)).code === 0;
}

async function holdsSecret(commit: string, repo: SnapshotRepo): Promise<boolean> {
  const { gitDir, base, redactor } = repo;
  if (redactor.longestSecret === 0) return false;
  const log = join(gitDir, "history.txt");
  const everything = ["-p", "-m", "--root", "--text", "--format=raw"];
  await git(gitDir, ["log", ...everything, `--output=${log}`, commit, "--not", base]);
  return secretSpans(log, redactor).length > 0;
}

/**
 * A credential cannot be taken out of a commit without rewriting it, so that history is dropped.
 */
async function canKeep(commit: string, repo: SnapshotRepo): Promise<boolean> {
  if (!isCommitId(commit) || commit === repo.base) return false;
  return await isWholeCommit(commit, repo) && !await holdsSecret(commit, repo);
}

/** Copies the worker's commits into our repo. */
export async function importHistory(work: string, repo: SnapshotRepo): Promise<WorkerHistory> {
  const workerGitDir = join(work, ".git");
  copyNewObjects(workerGitDir, repo);
  const refs = readRefs(workerGitDir);
  const kept = new Set<string>();
  for (const commit of new Set(refs.values())) {
    if (await canKeep(commit, repo)) kept.add(commit);
  }
  const hasUsableName = (ref: string): boolean =>
    ref.startsWith(BRANCH_PREFIX) && ref.length < LONGEST_REF && !repo.redactor.finds(ref);
  const branches = [...refs].filter(([ref, commit]) => hasUsableName(ref) && kept.has(commit))
    .map(([ref, commit]) => [ref.slice(BRANCH_PREFIX.length), commit]);
  const head = refs.get("HEAD") as string;
  return { head: kept.has(head) ? head : repo.base, branches: Object.fromEntries(branches) };
}
