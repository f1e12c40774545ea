import { basename, dirname, join } from "@std/path";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { exists, isFolder, realPath } from "../../system/files.ts";
import { changesBetween } from "../../system/git/diff.ts";
import { AS_USER, fetchFrom } from "../../system/git/fetch.ts";
import { gitList, isCommitId, isGitUrl, tryGit } from "../../system/git/git.ts";
import { usesLfs, withLfsFiles } from "../../system/git/lfs.ts";
import { initRepo } from "../../system/git/repo.ts";
import { type GitTree, treeAt } from "../../system/git/tree.ts";
import { lastLines, type ToolResult } from "../../system/shell.ts";
import { joinCommits } from "./join_commits.ts";
import { type MadeCommit, type ShippedChange, testMatcher } from "./shipped_change.ts";

export async function resolveCommit(repo: string, name: string): Promise<string | null> {
  const args = ["rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`];
  const found = await tryGit(repo, args, AS_USER);
  return found.code === 0 ? found.stdout.trim() : null;
}

async function topFolder(path: string): Promise<string> {
  if (!isFolder(path)) {
    throw new UsageError(`${path}: no such folder. Give a git repo's path or URL.`);
  }
  const top = await tryGit(path, ["rev-parse", "--show-toplevel"], AS_USER);
  if (top.code === 0) return realPath(top.stdout.trim());
  const bare = await tryGit(path, ["rev-parse", "--absolute-git-dir"], AS_USER);
  if (bare.code !== 0) {
    const wayOut = exists(join(path, ".git")) ? "" : ". Give a git repo.";
    throw new UsageError(`${path}: ${lastLines(bare.stderr, 4)}${wayOut}`);
  }
  const gitDir = realPath(bare.stdout.trim());
  return basename(gitDir) === ".git" ? dirname(gitDir) : gitDir;
}

/** Any id in a repo at a URL, or nothing if it does not answer. */
async function someId(url: string, cwd: string): Promise<string> {
  return (await tryGit(cwd, ["ls-remote", "--", url, "HEAD"], AS_USER)).stdout.split("\t")[0];
}

async function fetchCommit(gitDir: string, source: string, name: string): Promise<string | null> {
  const fetch = (flag: string, ...refs: string[]): Promise<ToolResult> =>
    fetchFrom(source, { into: gitDir, flags: [flag], refs });
  const wanted = isGitUrl(source) ? name : await resolveCommit(source, name);
  if (wanted === null) return null;
  const like = isCommitId(wanted) ? wanted : await someId(source, gitDir);
  await initRepo(gitDir, { bare: true, like });
  if (!wanted.includes(":") && (await fetch("--depth=2", wanted)).code === 0) {
    return await resolveCommit(gitDir, "FETCH_HEAD");
  }
  // A server gives nothing for a short id, so that needs the whole history.
  const refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
  const all = await fetch("--update-shallow", ...refs);
  if (all.code !== 0) {
    throw new BlockedError(`git cannot fetch ${source}:\n${lastLines(all.stderr, 3)}`);
  }
  return await resolveCommit(gitDir, wanted);
}

/** Most tests read no file in LFS, so a change whose files cannot be had is tried with pointers. */
async function readTrees(
  gitDir: string,
  { commits, source }: { commits: string[]; source: string },
): Promise<Pick<ShippedChange, "trees" | "lfs" | "doubts">> {
  const [base, result] = await Promise.all(commits.map((commit) => treeAt(gitDir, commit)));
  const asStored = { trees: { base, result }, doubts: [] };
  if (!await usesLfs(result)) return asStored;
  const whole = async (tree: GitTree): Promise<GitTree> =>
    await treeAt(gitDir, await withLfsFiles(tree, source));
  try {
    return {
      trees: { base: await whole(base), result: await whole(result) },
      lfs: true,
      doubts: [],
    };
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    return { ...asStored, doubts: [error.message] };
  }
}

/** A URL as it is, or the whole path of a local repo's top folder. */
export async function sourceOf(repo: string): Promise<string> {
  if (/^https?:\/\/[^/@]*:[^/@]+@/i.test(repo)) {
    throw new UsageError(
      "the repo's URL holds a password, which the task file would keep. " +
        "Leave it to git's credential helper.",
    );
  }
  return isGitUrl(repo) ? repo : await topFolder(repo);
}

export interface WantedChange {
  repo: string;
  /** One commit, or `FIRST..LAST` with both included. */
  commit: string;
  /** Which commits of that range to take. By default, those that are related. */
  only?: readonly string[];
  /** A local clone of `repo`, which spares fetching from its URL. */
  mirror?: string;
  testFiles?: string[];
}

/** Commits of the main line from the first of a range to its last. */
const LONGEST_RANGE = 200;

/** The main line down from `tip`, oldest first. */
async function mainLine(gitDir: string, tip: string, length: number): Promise<MadeCommit[]> {
  const format = "--format=%H%n%P%n%cI%n%B";
  const log = ["log", "-z", "--first-parent", "--reverse", `-n${length}`, format, tip, "--"];
  return (await gitList(gitDir, log)).map((entry) => {
    const [id, parents, date, ...message] = entry.split("\n");
    const [parent, ...merged] = parents.split(" ");
    const isMerge = merged.length > 0;
    return { id, parent, isMerge, message: message.join("\n"), date: new Date(date) };
  });
}

async function fetchRange(gitDir: string, source: string, range: string): Promise<MadeCommit[]> {
  const names = range.split("..");
  if (names.length > 2 || names.some((name) => name === "" || name.startsWith("."))) {
    throw new UsageError(`"${range}" is no commit, and no range such as FIRST..LAST.`);
  }
  const ids = [];
  for (const name of names) {
    const id = await fetchCommit(gitDir, source, name);
    if (id === null) {
      throw new UsageError(`${source} has no commit "${name}". \`git log\` lists them.`);
    }
    ids.push(id);
  }
  const [first, last = first] = ids;
  if (first === last) return await mainLine(gitDir, last, 1);
  await fetchFrom(source, { into: gitDir, flags: [`--depth=${LONGEST_RANGE + 1}`], refs: [last] });
  const line = await mainLine(gitDir, last, LONGEST_RANGE);
  const start = line.findIndex(({ id }) => id === first);
  if (start >= 0) return line.slice(start);
  throw new UsageError(
    `${names[0]} is not among the ${LONGEST_RANGE} commits that lead to ${names[1]}. ` +
      `Give the older one first, from \`git log --first-parent ${names[1]}\`.`,
  );
}

/** Fetches a change and its base into the empty folder `gitDir`. */
export async function fetchChange(gitDir: string, wanted: WantedChange): Promise<ShippedChange> {
  const source = await sourceOf(wanted.repo);
  const nearest = wanted.mirror ?? source;
  const span = await fetchRange(gitDir, nearest, wanted.commit);
  const base = span[0].parent;
  if (!base) {
    throw new UsageError(
      `${wanted.commit} has no parent to start from. ` +
        "Give a later commit, or deepen the clone if it is shallow.",
    );
  }
  const isTest = testMatcher(wanted.testFiles);
  const { commits, joined: commit } = span.length === 1
    ? { commits: span, joined: span[0].id }
    : await joinCommits(gitDir, span, { only: wanted.only, isTest });
  const edits = await changesBetween(gitDir, [base, commit]);
  return {
    gitDir,
    source,
    nearest,
    base,
    commit,
    commits,
    message: commits.map(({ message }) => message).join("\n"),
    date: commits.at(-1)!.date,
    edits,
    written: edits.filter(({ mode }) => mode !== null).map(({ path }) => path),
    deleted: edits.filter(({ mode }) => mode === null).map(({ path }) => path),
    ...await readTrees(gitDir, { commits: [base, commit], source: nearest }),
  };
}
