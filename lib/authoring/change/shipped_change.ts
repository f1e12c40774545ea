import { basename, dirname, join } from "@std/path";
import { isCode } from "../../languages/file_kinds.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { exists, isFolder, realPath } from "../../system/files.ts";
import { changesBetween, type FileChange } from "../../system/git/diff.ts";
import { AS_USER, fetchFrom } from "../../system/git/fetch.ts";
import { git, isCommitId, isGitUrl, tryGit } from "../../system/git/git.ts";
import { usesLfs, withLfsFiles } from "../../system/git/lfs.ts";
import { initRepo } from "../../system/git/repo.ts";
import { type GitTree, treeAt } from "../../system/git/tree.ts";
import { lastLines, type ToolResult } from "../../system/shell.ts";

export type Edit = Pick<FileChange, "path" | "lines">;

/** The edits to code that is no test. */
export function sourceEdits(edits: readonly Edit[], isTest: (path: string) => boolean): Edit[] {
  return edits.filter(({ path }) => isCode(path) && !isTest(path));
}

export function linesOf(edits: readonly Edit[]): number {
  return edits.reduce((sum, { lines }) => sum + lines, 0);
}

/** A file's name, less its folder and its endings. */
export function stemOf(path: string): string {
  return basename(path).replace(/(?<=.)\..*/s, "");
}

/** For each of the texts, the files of the commit that hold it as a whole word. */
export async function mentionsOf(
  { gitDir, commit }: ShippedChange,
  texts: readonly string[],
): Promise<(text: string) => string[]> {
  const files = new Map<string, Set<string>>();
  const wanted = [...new Set(texts)].filter((text) => text && !text.includes("\n"));
  // git prints only the longest of the texts that match at one place.
  const overlaps = (text: string): boolean =>
    wanted.some((other) => other !== text && other.includes(text));
  const batches = [wanted.filter((text) => !overlaps(text)), wanted.filter(overlaps)];
  for (const batch of batches.filter(({ length }) => length > 0)) {
    const grep = ["grep", "-z", "-o", "-w", "-I", "-F", "-f", "-", commit];
    const { stdout } = await tryGit(gitDir, grep, { input: batch.join("\n") });
    for (const line of stdout.split("\n").filter(Boolean)) {
      const [path, text] = line.slice(`${commit}:`.length).split("\0");
      files.set(text, (files.get(text) ?? new Set<string>()).add(path));
    }
  }
  return (text) => [...files.get(text) ?? []];
}

/** A commit of the user's, fetched into a repo of our own. Theirs is only read. */
export interface ShippedChange {
  gitDir: string;
  /** A URL, or the whole path of the repo's top folder. */
  source: string;
  /** The same, or a local clone of it. */
  nearest: string;
  base: string;
  commit: string;
  isMerge: boolean;
  message: string;
  edits: FileChange[];
  /** Added or changed. */
  written: string[];
  deleted: string[];
  /** With the files in Git LFS in place of their pointers, if `lfs` is true. */
  trees: { base: GitTree; result: GitTree };
  lfs?: boolean;
  /** The committer's. */
  date: Date;
  /** What may keep its tests from passing here. */
  doubts: string[];
}

export async function resolveCommit(repo: string, name: string): Promise<string | null> {
  const args = ["rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`];
  const found = await tryGit(repo, args, { remote: true });
  return found.code === 0 ? found.stdout.trim() : null;
}

async function topFolder(path: string): Promise<string> {
  if (!isFolder(path)) {
    throw new UsageError(`${path}: no such folder. Give a git repo's path or URL.`);
  }
  const top = await tryGit(path, ["rev-parse", "--show-toplevel"], { remote: true });
  if (top.code === 0) return realPath(top.stdout.trim());
  const bare = await tryGit(path, ["rev-parse", "--absolute-git-dir"], { remote: true });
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

/** Fetches a commit and its parent into the empty folder `gitDir`, from a local `mirror` if given. */
export async function fetchChange(
  gitDir: string,
  wanted: { repo: string; commit: string; mirror?: string },
): Promise<ShippedChange> {
  const source = await sourceOf(wanted.repo);
  const nearest = wanted.mirror ?? source;
  const commit = await fetchCommit(gitDir, nearest, wanted.commit);
  if (commit === null) {
    throw new UsageError(`${source} has no commit "${wanted.commit}". \`git log\` lists them.`);
  }
  const logged = await git(gitDir, ["log", "-1", "--format=%P%x00%cI%x00%B", commit]);
  const [parents, date, message] = logged.split("\0");
  const [base, ...merged] = parents.split(" ");
  if (!base) {
    throw new UsageError(
      `${wanted.commit} has no parent to start from. ` +
        "Give a later commit, or deepen the clone if it is shallow.",
    );
  }
  const edits = await changesBetween(gitDir, [base, commit]);
  return {
    gitDir,
    source,
    nearest,
    base,
    commit,
    isMerge: merged.length > 0,
    message,
    date: new Date(date),
    edits,
    written: edits.filter(({ mode }) => mode !== null).map(({ path }) => path),
    deleted: edits.filter(({ mode }) => mode === null).map(({ path }) => path),
    ...await readTrees(gitDir, { commits: [base, commit], source: nearest }),
  };
}
