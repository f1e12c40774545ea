import { join } from "node:path";
import { remove, walk } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { initRepo } from "../../lib/system/git/repo.ts";
import { treeAt } from "../../lib/system/git/tree.ts";
import { hashEach } from "../../lib/system/hash.ts";
import { scratch } from "./flowbench.ts";
import { writeFiles } from "./tiny_bench.ts";

/** A git repo with one commit for each message. A file that is `null` is deleted. */
export async function repoWith(
  history: Record<string, Record<string, unknown>>,
  name = "repo",
): Promise<{ path: string; commits: string[] }> {
  const path = scratch(name);
  await initRepo(path);
  const commits = [];
  for (const [message, files] of Object.entries(history)) {
    writeFiles(path, files);
    for (const file of Object.keys(files)) if (files[file] === null) remove(join(path, file));
    await git(path, ["add", "-A"]);
    await git(path, ["commit", "-q", "--allow-empty", "-m", message]);
    commits.push(await git(path, ["rev-parse", "HEAD"]));
  }
  return { path, commits };
}

/** Every file below a folder with its hash, to show that nothing there changed. */
export function fingerprint(folder: string): Record<string, string> {
  return hashEach(folder, walk(folder));
}

/** The tree after each of these changes to a new repo. */
export async function treesAfter(...changes: Record<string, unknown>[]) {
  const history = changes.map((files, index) => [`Change ${index}`, files]);
  const { path, commits } = await repoWith(Object.fromEntries(history));
  return await Promise.all(commits.map((commit) => treeAt(join(path, ".git"), commit)));
}
