// A repo holds only pointers to the files in Git LFS. A task starts from one more commit, which holds
// the files themselves, so that no later step needs git-lfs.

import { basename, join } from "@std/path";
import { BlockedError } from "../errors.ts";
import { tempFolder } from "../places.ts";
import { firstError } from "../shell.ts";
import { AS_USER } from "./fetch.ts";
import { git, gitList, isGitUrl, nulList, tryGit } from "./git.ts";
import { commitIndex } from "./repo.ts";
import { type GitTree, indexInfo, isRegularFile, readFiles } from "./tree.ts";

const FILTER = ["filter.lfs.process=git-lfs filter-process", "filter.lfs.required=true"];

export async function usesLfs(tree: GitTree): Promise<boolean> {
  const paths = tree.paths.filter((path) => basename(path) === ".gitattributes");
  return [...(await readFiles(tree, paths)).values()].some((text) => text.includes("filter=lfs"));
}

/** Writes a commit's files in LFS into `folder`, and gives their paths. */
async function download(
  { gitDir, commit }: GitTree,
  { source, folder }: { source: string; folder: string },
): Promise<string[]> {
  using scratch = tempFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index"), GIT_LFS_SKIP_SMUDGE: "0" };
  // A clone has most of the files already, and knows where the others are.
  const [repo, remote] = isGitUrl(source)
    ? [gitDir, [`remote.origin.url=${source}`, `lfs.storage=${scratch.path}`]]
    : [source, []];
  const inFolder = [...FILTER, ...remote].flatMap((setting) => ["-c", setting])
    .concat(`--work-tree=${folder}`);
  const options = { ...AS_USER, env };
  await git(repo, [...inFolder, "read-tree", commit], options);
  const paths = await gitList(repo, [...inFolder, "ls-files", "-z", ":(attr:filter=lfs)"], options);
  const checkOut = [...inFolder, "checkout-index", "-z", "--stdin"];
  const { code, stderr } = await tryGit(repo, checkOut, { ...options, input: nulList(paths) });
  if (code === 0) return paths;
  throw new BlockedError(
    `the files in Git LFS at ${commit.slice(0, 12)} cannot be had. Install git-lfs, and run ` +
      `\`git lfs fetch origin ${commit}\` in the repo.\n${firstError(stderr, 2)}`,
  );
}

/** A commit on top of `tree`, with the files of `source` in place of their pointers. */
export async function withLfsFiles(tree: GitTree, source: string): Promise<string> {
  const { gitDir, commit, entries } = tree;
  using folder = tempFolder();
  const paths = (await download(tree, { source, folder: folder.path }))
    .filter((path) => isRegularFile(entries.get(path)!));
  const ids = await git(gitDir, ["hash-object", "-w", "--no-filters", "--stdin-paths"], {
    input: paths.map((path) => `${join(folder.path, path)}\n`).join(""),
  });
  const lines = ids.split("\n").filter(Boolean)
    .map((id, index) => indexInfo([paths[index], { ...entries.get(paths[index])!, id }]));
  await git(gitDir, ["read-tree", commit]);
  await git(gitDir, ["update-index", "-z", "--index-info"], { input: nulList(lines) });
  return await commitIndex(gitDir, { parents: [commit], message: "Check out the files in LFS" });
}
