// A bench may live in the repo that its tasks come from, and so be in that repo's history.

import { join, relative } from "@std/path";
import { BENCH_FILE, BENCH_PARTS } from "../bench/bench.ts";
import type { Task } from "../bench/task.ts";
import { UsageError } from "../system/errors.ts";
import { exists, isInside, realPath, remove } from "../system/files.ts";
import { AS_USER } from "../system/git/fetch.ts";
import { git, tryGit } from "../system/git/git.ts";
import { checkoutsAround } from "./hidden_paths.ts";
import type { TaskRepo } from "./task_repo.ts";

async function findPlace(folder: string, commit: string): Promise<string | null> {
  const [checkout] = checkoutsAround(folder);
  if (checkout === undefined) return null;
  const env = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
  const { code } = await tryGit(checkout, ["cat-file", "-e", commit], { ...AS_USER, env });
  return code === 0 ? relative(checkout, folder) : null;
}

const places = new Map<string, Promise<string | null>>();

/** A folder's path within a checkout that has this commit. Null if it lies in none. */
export async function placeInRepo(folder: string, commit?: string): Promise<string | null> {
  if (commit === undefined) return null;
  const key = `${commit} ${folder}`;
  if (!places.has(key)) places.set(key, findPlace(realPath(folder), commit));
  return await places.get(key)!;
}

/** A task may start from a commit that has the bench, with other tasks' tests and other configs. */
export async function removeBench({ root, repo }: Task, work: string): Promise<void> {
  const place = await placeInRepo(root, repo.commit);
  // At the top of a repo, a folder such as tasks/ may be the project's own.
  if (!place || !exists(join(work, place, BENCH_FILE))) return;
  if (!isInside(realPath(join(work, place)), realPath(work))) return;
  for (const part of BENCH_PARTS) remove(join(work, place, part));
}

/** Throws if the history that the worker gets has this very task's files. */
export async function requireOlderThanTask(
  task: Task,
  { gitDir, commit }: TaskRepo,
): Promise<void> {
  const place = await placeInRepo(task.root, task.repo.commit);
  if (place === null) return;
  const own = task.milestones
    .flatMap(({ oracle, reference }) => [
      ...oracle.files,
      ...oracle.overlay ? [oracle.overlay] : [],
      ...reference ? [relative(task.root, reference)] : [],
    ]);
  const paths = [`hidden/${task.name}`, ...own].map((path) => join(place, path));
  const log = ["--literal-pathspecs", "rev-list", "-1", "--full-history", commit, "--", ...paths];
  const found = await git(gitDir, log);
  if (found === "") return;
  throw new UsageError(
    `${task.name} starts after the commit ${
      found.slice(0, 12)
    }, which has its hidden files, so a ` +
      'worker could read them. Give its "repo" a commit before that one.',
  );
}
