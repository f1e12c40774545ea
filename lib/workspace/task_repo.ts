import { basename, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { cachedFolder } from "../system/cache.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { remove, walk } from "../system/files.ts";
import { git, gitList, isGitUrl, nulList, tryGit, workTreeFlags } from "../system/git/git.ts";
import { initRepo } from "../system/git/repo.ts";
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

async function fetchCommit(gitDir: string, source: string, commit: string): Promise<void> {
  if (isGitUrl(source)) {
    announce(`Fetching ${source} at ${commit.slice(0, 12)} into the cache (once)...`);
  }
  const args = ["fetch", "-q", "--no-tags", "--update-shallow", "--", source, commit];
  const fetched = await tryGit(gitDir, args, { remote: true });
  if (fetched.code !== 0) {
    const Fault = isGitUrl(source) ? BlockedError : UsageError;
    const detail = lastLines(fetched.stderr, 3);
    throw new Fault(`cannot fetch ${commit} from ${source}. Check the task's repo.\n${detail}`);
  }
  await git(gitDir, ["update-ref", "refs/heads/main", commit]);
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
  return hashValue([content, repo.history ?? (keepsEveryFile ? "every file" : null)]);
}

async function fillRepo(at: string, task: Task, folder: string | undefined): Promise<void> {
  const { repo, keepsEveryFile } = task;
  await initRepo(at);
  const gitDir = join(at, ".git");
  if (folder) {
    await commitFolder(gitDir, folder, { history: repo.history, withIgnored: keepsEveryFile });
  } else {
    await fetchCommit(gitDir, repo.git as string, repo.commit as string);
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
 * Makes the empty folder `at` a repo with one commit and no history, and returns its git folder.
 * It serves to try a task that may never be run, at a cost that does not grow with the history.
 */
export async function shallowRepo(
  at: string,
  { from, commit }: { from: string; commit: string },
): Promise<string> {
  await initRepo(at);
  const gitDir = join(at, ".git");
  await git(gitDir, ["fetch", "-q", "--no-tags", "--depth=1", "--", from, commit]);
  await git(gitDir, ["update-ref", "refs/heads/main", commit]);
  return gitDir;
}

/** Has the task start from `gitDir`, in place of a repo in the cache. */
export function lendRepo(task: Task, gitDir: string): Task {
  const commit = task.repo.commit as string;
  repos.set(task, Promise.resolve({ gitDir, commit, name: workCopyName(task) }));
  return task;
}
