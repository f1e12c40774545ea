import { dirname, join } from "@std/path";
import { FlowbenchError } from "../system/errors.ts";
import {
  clearWay,
  copyFiles,
  exists,
  makeFolder,
  readTextIfAny,
  remove,
  walk,
  writeText,
} from "../system/files.ts";
import { COMMITTER, git } from "../system/git/git.ts";
import { scratchRepo } from "../system/git/repo.ts";
import { lastLines, runTool } from "../system/shell.ts";
import type { TaskRepo } from "./task_repo.ts";

/** A private copy of a tree. It shares blocks with the original where the file system can. */
export async function copyTree(from: string, to: string): Promise<void> {
  makeFolder(dirname(to));
  const clone = Deno.build.os === "darwin" ? "-c" : "--reflink=auto";
  if ((await runTool(["cp", "-RPp", clone, from, to])).code === 0) return;
  remove(to);
  const plain = await runTool(["cp", "-RPp", from, to]);
  if (plain.code !== 0) {
    throw new FlowbenchError(`cannot copy ${from}: ${lastLines(plain.stderr, 2)}`);
  }
}

/** Makes git ignore these patterns in one work copy, with no change to its files. */
export function exclude(work: string, patterns: readonly string[]): void {
  const path = join(work, ".git", "info", "exclude");
  const lines = patterns.map((pattern) => `${pattern}\n`).join("");
  writeText(path, (readTextIfAny(path) ?? "") + lines);
}

/** A `.git` with the task's history. It shares no file with the cache, and has no remote. */
async function copyRepo(repo: TaskRepo, gitDir: string): Promise<void> {
  for (const path of walk(repo.gitDir)) {
    makeFolder(dirname(join(gitDir, path)));
    await Deno.copyFile(join(repo.gitDir, path), join(gitDir, path));
  }
  const identity = `[user]\n\tname = ${COMMITTER.name}\n\temail = ${COMMITTER.email}\n`;
  Deno.writeTextFileSync(join(gitDir, "config"), identity, { append: true });
}

/** Makes `work` a fresh work copy of the task's base. */
export async function checkOut(repo: TaskRepo, work: string): Promise<void> {
  await copyRepo(repo, join(work, ".git"));
  await git(work, ["read-tree", "--reset", "-u", "HEAD"]);
}

/** A new bare repo that can read the objects of another without copying them. */
export function borrowingRepo(
  gitDir: string,
  source: Pick<TaskRepo, "gitDir" | "commit">,
): Promise<string> {
  const objectFolders = [join(source.gitDir, "objects")];
  return scratchRepo(gitDir, { bare: true, like: source.commit, objectFolders });
}

/** Lays a folder's files over a copy, whatever the worker left in their place. */
export function layOver(folder: string, work: string): void {
  if (!exists(folder)) return;
  for (const path of walk(folder)) clearWay(work, path);
  copyFiles(folder, work);
}
