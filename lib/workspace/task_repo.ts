import { basename, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { cachedFolder } from "../system/cache.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { remove, walk, writeText } from "../system/files.ts";
import { fetchFrom } from "../system/git/fetch.ts";
import { git, gitList, isGitUrl, nulList, workTreeFlags } from "../system/git/git.ts";
import { withLfsFiles } from "../system/git/lfs.ts";
import { initRepo } from "../system/git/repo.ts";
import { type GitTree, treeAt } from "../system/git/tree.ts";
import { globMatcher } from "../system/globs.ts";
import { hashEach, hashValue } from "../system/hash.ts";
import { tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines } from "../system/shell.ts";
import { gather } from "./gather.ts";
import { trackedFiles } from "./image/whole_container.ts";

/** The history that a task starts from, and nothing later. */
export interface TaskRepo {
  gitDir: string;
  commit: string;
  /** What the work copy's folder is called. */
  name: string;
}

/** A run's temp folder has folders of these names beside the work copy. */
const TAKEN_NAMES = ["", "-", "home", "tmp", "layers", "kept", "environment"];

/** Commits a folder's files as `history` divides them. The last commit takes all that is left. */
async function commitFolder(
  gitDir: string,
  folder: string,
  { history, withIgnored }: { history: Task["repo"]["history"]; withIgnored: boolean },
): Promise<void> {
  const inTree = [...workTreeFlags({ gitDir, work: folder }), "--literal-pathspecs"];
  const ignoring = withIgnored ? [] : ["--exclude-standard"];
  let left = await gitList(folder, [...inTree, "ls-files", "-z", "--others", ...ignoring]);
  const commits = history ?? [{ message: "Initial commit", paths: [] }];
  for (const [index, { message, paths }] of commits.entries()) {
    const belongs = index === commits.length - 1 ? (): boolean => true : globMatcher(paths);
    const input = nulList(left.filter(belongs));
    left = left.filter((path) => !belongs(path));
    await git(folder, [...inTree, "update-index", "--add", "-z", "--stdin"], { input });
    const date = `2026-01-01T09:${String(index % 60).padStart(2, "0")}:00Z`;
    const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    await git(folder, [...inTree, "commit", "-q", "--allow-empty", "-m", message], { env });
  }
}

async function fetchCommit(gitDir: string, repo: Task["repo"]): Promise<void> {
  const [source, commit] = [repo.git!, repo.commit!];
  if (isGitUrl(source)) {
    announce(`Fetching ${source} at ${commit.slice(0, 12)} into the cache (once)...`);
  }
  const flags = ["--update-shallow"];
  const fetched = await fetchFrom(source, { into: gitDir, flags, refs: [commit] });
  if (fetched.code !== 0) {
    const Fault = isGitUrl(source) ? BlockedError : UsageError;
    const detail = lastLines(fetched.stderr, 3);
    throw new Fault(`cannot fetch ${commit} from ${source}. Check the task's repo.\n${detail}`);
  }
  const main = repo.lfs ? await withLfsFiles(await treeAt(gitDir, commit), source) : commit;
  await git(gitDir, ["update-ref", "refs/heads/main", main]);
  // The worker's git may have the filter of LFS, which would make pointers of them again.
  if (repo.lfs) writeText(join(gitDir, "info/attributes"), "* -filter\n");
}

function workCopyName({ repo, container }: Task): string {
  if (container) return "app";
  const source = basename(repo.folder ?? repo.git as string);
  const name = source.replace(/\.git$/, "").replace(/[^\w-]+/g, "-");
  return TAKEN_NAMES.includes(name) ? "app" : name;
}

/** `folder` has the starting files, unless they come from a git commit. */
function cacheKey({ repo, keepsEveryFile }: Task, folder: string | undefined): string {
  const isSkipped = (path: string): boolean => [".git", "node_modules"].includes(basename(path));
  const content = folder ? hashEach(folder, walk(folder, isSkipped)) : repo.commit;
  const making = repo.history ?? (keepsEveryFile ? "every file" : null);
  return hashValue([content, repo.lfs ? "lfs" : making]);
}

async function fillRepo(at: string, task: Task, folder: string | undefined): Promise<void> {
  const { repo, keepsEveryFile } = task;
  await initRepo(at, { like: repo.commit });
  const gitDir = join(at, ".git");
  if (folder) {
    await commitFolder(gitDir, folder, { history: repo.history, withIgnored: keepsEveryFile });
  } else {
    await fetchCommit(gitDir, repo);
  }
  // Every run copies the repo, and one pack is quicker to copy than many objects.
  await git(gitDir, ["repack", "-a", "-d", "-n", "-q"]);
  // These would tell the worker where the history came from.
  for (const trace of ["FETCH_HEAD", "logs", "index", "COMMIT_EDITMSG"]) {
    remove(join(gitDir, trace));
  }
}

async function buildRepo(task: Task): Promise<TaskRepo> {
  const { repo, root } = task;
  const startingFiles = task.container?.whole ? await trackedFiles(task) : task.startingFiles;
  using staged = startingFiles ? tempFolder() : null;
  const folder = startingFiles && staged
    ? gather(startingFiles, staged.path)
    : repo.folder && join(root, repo.folder);
  const key = `repos/${cacheKey(task, folder)}`;
  const gitDir = join(await cachedFolder(key, (at) => fillRepo(at, task, folder)), ".git");
  return { gitDir, commit: await git(gitDir, ["rev-parse", "main"]), name: workCopyName(task) };
}

const repos = new WeakMap<Task, Promise<TaskRepo>>();

/** The task's repo in the cache. It is built on first use. */
export function taskRepo(task: Task): Promise<TaskRepo> {
  if (!repos.has(task)) repos.set(task, buildRepo(task));
  return repos.get(task) as Promise<TaskRepo>;
}

/**
 * Has the task start from a commit of another repo, in place of its own in the cache.
 * It serves to try a task that may never be run, at a cost that does not grow with the history.
 */
export function lendRepo(task: Task, { gitDir, commit }: GitTree): Task {
  repos.set(task, Promise.resolve({ gitDir, commit, name: workCopyName(task) }));
  return task;
}
