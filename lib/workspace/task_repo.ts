import { basename, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { cachedFolder } from "../system/cache.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { remove, walk } from "../system/files.ts";
import { git, gitList, initRepo, isGitUrl, tryGit } from "../system/git.ts";
import { globMatcher } from "../system/globs.ts";
import { hashEach, hashValue } from "../system/hash.ts";
import { announce } from "../system/progress.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { gather } from "./gather.ts";

/** The history that a task starts from, and nothing later. */
export interface TaskRepo {
  gitDir: string;
  commit: string;
  /** What the work copy's folder is called. */
  name: string;
}

async function commitFolder(
  gitDir: string,
  folder: string,
  { history, withIgnored }: { history: Task["repo"]["history"]; withIgnored: boolean },
): Promise<void> {
  const inTree = [`--git-dir=${gitDir}`, `--work-tree=${folder}`, "--literal-pathspecs"];
  let left = await gitList(folder, [
    ...inTree,
    "ls-files",
    "-z",
    "--others",
    ...withIgnored ? [] : ["--exclude-standard"],
  ]);
  const commits = history ?? [{ message: "Initial commit", paths: [] }];
  for (const [index, { message, paths }] of commits.entries()) {
    const belongs = index === commits.length - 1 ? (): boolean => true : globMatcher(paths);
    const input = left.filter(belongs).join("\0");
    left = left.filter((path) => !belongs(path));
    if (input) {
      await git(folder, [...inTree, "update-index", "--add", "-z", "--stdin"], {
        input: `${input}\0`,
      });
    }
    const date = `2026-01-01T09:${String(index % 60).padStart(2, "0")}:00Z`;
    const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    await git(folder, [...inTree, "commit", "-q", "--allow-empty", "-m", message], { env });
  }
}

async function fetchCommit(gitDir: string, source: string, commit: string): Promise<void> {
  announce(`Fetching ${source} at ${commit.slice(0, 12)} into the cache (once)...`);
  const args = ["fetch", "-q", "--no-tags", "--update-shallow", "--", source, commit];
  const fetched = await tryGit(gitDir, args, { remote: true });
  if (fetched.code !== 0) {
    const Fault = isGitUrl(source) ? BlockedError : UsageError;
    throw new Fault(
      `cannot fetch ${commit} from ${source}. Check the task's repo.\n${
        lastLines(fetched.stderr, 3)
      }`,
    );
  }
  await git(gitDir, ["update-ref", "refs/heads/main", commit]);
}

const repos = new WeakMap<Task, Promise<TaskRepo>>();

async function buildRepo({ repo, root, startingFiles, keepsEveryFile }: Task): Promise<TaskRepo> {
  using staged = startingFiles ? tempFolder() : null;
  const folder = startingFiles && staged
    ? gather(startingFiles, staged.path)
    : repo.folder && join(root, repo.folder);
  const files = folder &&
    hashEach(folder, walk(folder, (path) => [".git", "node_modules"].includes(basename(path))));
  const key = hashValue([
    files ?? repo.commit,
    repo.history ?? (keepsEveryFile ? "every file" : null),
  ]);
  const cached = await cachedFolder(`repos/${key}`, async (at) => {
    await initRepo(at);
    const gitDir = join(at, ".git");
    if (folder) {
      await commitFolder(gitDir, folder, { history: repo.history, withIgnored: keepsEveryFile });
    } else await fetchCommit(gitDir, repo.git as string, repo.commit as string);
    // One file is quicker to copy for each run than one an object.
    await git(gitDir, ["repack", "-a", "-d", "-n", "-q"]);
    // These would tell the worker where the history came from.
    for (const trace of ["FETCH_HEAD", "logs", "index", "COMMIT_EDITMSG"]) {
      remove(join(gitDir, trace));
    }
  });
  const gitDir = join(cached, ".git");
  const name = basename(repo.folder ?? repo.git as string).replace(/\.git$/, "").replace(
    /[^\w-]+/g,
    "-",
  );
  const taken = startingFiles ||
    ["", "-", "home", "tmp", "layers", "kept", "environment"].includes(name);
  return { gitDir, commit: await git(gitDir, ["rev-parse", "main"]), name: taken ? "app" : name };
}

export function taskRepo(task: Task): Promise<TaskRepo> {
  if (!repos.has(task)) repos.set(task, buildRepo(task));
  return repos.get(task) as Promise<TaskRepo>;
}
