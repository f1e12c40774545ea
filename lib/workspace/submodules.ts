// A task's submodules are dependencies: each work copy gets their files as the base pins them.
import { join, resolve } from "@std/path";
import type { Task } from "../bench/task.ts";
import { cachedFolder } from "../system/cache.ts";
import { BlockedError } from "../system/errors.ts";
import { clearWay, exists } from "../system/files.ts";
import { AS_USER } from "../system/git/fetch.ts";
import { isGitUrl, tryGit } from "../system/git/git.ts";
import { initRepo, writeTree } from "../system/git/repo.ts";
import { SUBMODULE_MODE, treeAt } from "../system/git/tree.ts";
import { lastLines } from "../system/shell.ts";
import { taskRepo } from "./task_repo.ts";

export interface Submodule {
  path: string;
  commit: string;
}

/** A commit, and the path or URL that it came from. */
interface Parent {
  gitDir: string;
  commit: string;
  source: string;
}

export async function submodulesAt(gitDir: string, commit: string): Promise<Submodule[]> {
  const { entries } = await treeAt(gitDir, commit);
  return [...entries]
    .filter(([, { mode }]) => mode === SUBMODULE_MODE)
    .map(([path, { id }]) => ({ path, commit: id }));
}

/** The submodules that the task's set-up lists among its folders. */
export async function submodulesOf(task: Task): Promise<Submodule[]> {
  if (!task.repo.git) return [];
  const { gitDir, commit } = await taskRepo(task);
  const all = await submodulesAt(gitDir, commit);
  return all.filter(({ path }) => task.setup?.folders.includes(path));
}

/** A relative URL starts from the parent's remote, as git has it. */
async function wholeUrl(url: string, source: string): Promise<string> {
  if (!/^\.\.?\//.test(url)) return url;
  const origin = exists(source) &&
    await tryGit(source, ["config", "remote.origin.url"], AS_USER);
  const parent = origin && origin.stdout.trim() || source;
  if (!isGitUrl(parent)) return resolve(source, parent, url);
  const [, host, path] = /^(\w[\w+]*:\/\/[^/]*\/|[^:]+:)(.*)$/.exec(parent)!;
  return host + join(path, url);
}

/** Where a submodule may be had: in the user's own clone, or else at its URL. */
async function sourcesOf(path: string, { gitDir, commit, source }: Parent): Promise<string[]> {
  const listed = await tryGit(gitDir, ["config", "-z", `--blob=${commit}:.gitmodules`, "--list"]);
  const settings = listed.stdout.split("\0").map((entry) => entry.split("\n"));
  const [pathKey] = settings.find(([key, value]) => key.endsWith(".path") && value === path) ?? [];
  const [, url] = settings.find(([key]) => key === pathKey?.replace(/path$/, "url")) ?? [];
  const clone = exists(join(source, path, ".git")) ? [join(source, path)] : [];
  return url ? [...clone, await wholeUrl(url, source)] : clone;
}

async function fetchInto(
  gitDir: string,
  { path, commit }: Submodule,
  from: string[],
): Promise<void> {
  await initRepo(gitDir, { bare: true, like: commit });
  let cause = ".gitmodules gives no URL for it.";
  for (const source of from) {
    const args = ["fetch", "-q", "--no-tags", "--depth=1", "--", source, commit];
    // The URL comes from the repo, so git must treat it as it does a submodule's.
    const env = source.startsWith("/") ? undefined : { GIT_PROTOCOL_FROM_USER: "0" };
    const fetched = await tryGit(gitDir, args, { remote: true, env });
    if (fetched.code === 0) return;
    cause = lastLines(fetched.stderr, 3);
  }
  throw new BlockedError(
    `cannot fetch the submodule ${path} at ${commit.slice(0, 12)}. ` +
      `Run \`git submodule update --init --recursive\` in the repo.\n${cause}`,
  );
}

async function checkOut(submodule: Submodule, parent: Parent, root: string): Promise<void> {
  const { path, commit } = submodule;
  const sources = await sourcesOf(path, parent);
  const gitDir = await cachedFolder(
    `submodules/${commit}`,
    (folder) => fetchInto(folder, submodule, sources),
  );
  const folder = join(root, path);
  await writeTree({ gitDir, commit }, folder);
  for (const inner of await submodulesAt(gitDir, commit)) {
    await checkOut(inner, { gitDir, commit, source: sources[0] ?? parent.source }, folder);
  }
}

/** Writes the files of the task's submodules, and of theirs in turn, below `root`. */
export async function checkOutSubmodules(task: Task, root: string): Promise<void> {
  for (const submodule of await submodulesOf(task)) {
    const parent = { ...await taskRepo(task), source: task.repo.git as string };
    clearWay(root, submodule.path);
    await checkOut(submodule, parent, root);
  }
}
