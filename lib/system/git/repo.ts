// Our own repos: making them, and their commits and branches.

import { join } from "@std/path";
import { makeFolder, readTextIfAny, writeText } from "../files.ts";
import { tempFolder } from "../places.ts";
import { git, nulList, objectFormat, onceACommit } from "./git.ts";
import { indexInfo, treeAt } from "./tree.ts";

interface RepoOptions {
  bare?: boolean;
  /** The id of a commit that it is to hold, which shows the hash to use. */
  like?: string;
}

/** An empty repo that can read the objects of the `objectFolders` without copying them. */
export async function scratchRepo(
  gitDir: string,
  { objectFolders, ...options }: Required<RepoOptions> & { objectFolders: readonly string[] },
): Promise<string> {
  const folder = makeFolder(options.bare ? gitDir : join(gitDir, ".."));
  await initRepo(folder, options);
  borrowObjects(gitDir, objectFolders);
  return gitDir;
}

export function borrowObjects(gitDir: string, objectFolders: readonly string[]): void {
  if (objectFolders.length === 0) return;
  writeText(join(gitDir, "objects/info/alternates"), objectFolders.join("\n") + "\n");
  // Without it, git looks for the parents that a shallow clone does not have.
  const shallow = objectFolders.flatMap((folder) =>
    readTextIfAny(join(folder, "../shallow")) ?? []
  );
  if (shallow.length > 0) writeText(join(gitDir, "shallow"), shallow.join(""));
}

export interface CommitDetails {
  parents: string[];
  message: string;
}

export const readCommit = onceACommit(async (repo, commit): Promise<CommitDetails> => {
  const text = await git(repo, ["log", "-1", "--format=%P%x00%B", commit, "--"]);
  const [parents, message] = text.split("\0");
  return { parents: parents.split(" ").filter(Boolean), message: message.trimEnd() };
});

/** Commits what the index holds, and moves no branch. Returns the commit's id. */
export async function commitIndex(
  gitDir: string,
  { parents, message }: CommitDetails,
  env?: Record<string, string>,
): Promise<string> {
  const tree = await git(gitDir, ["write-tree"], { env });
  const flags = parents.flatMap((parent) => ["-p", parent]);
  return await git(gitDir, ["commit-tree", tree, ...flags], { input: `${message}\n` });
}

/** Takes each branch's name with its commit. */
export async function writeBranches(
  gitDir: string,
  branches: Record<string, string>,
): Promise<void> {
  const input = Object.entries(branches)
    .map(([name, commit]) => `update refs/heads/${name} ${commit}\n`).join("");
  await git(gitDir, ["update-ref", "--stdin"], { input });
}

export async function readBranches(gitDir: string): Promise<Map<string, string>> {
  const args = ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"];
  const lines = (await git(gitDir, args)).split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

export async function initRepo(
  folder: string,
  { bare, like = "" }: RepoOptions = {},
): Promise<void> {
  const flags = [`--object-format=${objectFormat(like)}`, ...bare ? ["--bare"] : []];
  await git(folder, ["init", "-q", "--template=", "-b", "main", ...flags]);
}

/** Writes a commit's files into `folder`, which is then no work copy. */
export async function writeTree(
  { gitDir, commit }: { gitDir: string; commit: string },
  folder: string,
): Promise<void> {
  using scratch = tempFolder();
  await git(gitDir, [`--work-tree=${makeFolder(folder)}`, "read-tree", "--reset", "-u", commit], {
    env: { GIT_INDEX_FILE: join(scratch.path, "index") },
  });
}

/** Makes `paths` in the index as they are in the commit `from`, which may lack some. */
export async function takeIntoIndex(
  gitDir: string,
  { from, paths }: { from: string; paths: readonly string[] },
  env?: Record<string, string>,
): Promise<void> {
  const wanted = new Set(paths);
  const { entries } = await treeAt(gitDir, from);
  // These take a path out of git's index.
  const noFile = `0 ${"0".repeat(from.length)}`;
  const lines = [
    ...paths.map((path) => `${noFile}\t${path}`),
    ...[...entries].filter(([path]) => wanted.has(path)).map(indexInfo),
  ];
  await git(gitDir, ["update-index", "-z", "--index-info"], { env, input: nulList(lines) });
}

/** The commit `onto`, with `paths` as they are in `from`. */
export async function mixedCommit(
  gitDir: string,
  { onto, from, paths }: { onto: string; from: string; paths: readonly string[] },
): Promise<string> {
  await git(gitDir, ["read-tree", onto]);
  await takeIntoIndex(gitDir, { from, paths });
  return await commitIndex(gitDir, { parents: [onto], message: "Experiment" });
}
