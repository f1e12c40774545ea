import { basename, join } from "@std/path";
import type { Task } from "../../bench/task.ts";
import { exists, walk } from "../../system/files.ts";
import { clearWay, copyTree } from "../checkout.ts";
import { UNTRACKED, workFolderOf } from "./whole_container.ts";

/** Gives a fresh work copy what git does not keep of the image: some folders, modes and times. */
export async function restoreUntracked(task: Task, work: string): Promise<void> {
  const folder = await workFolderOf(task);
  const untracked: string[] = [];
  const files = walk(folder, (path) => {
    const isUntracked = UNTRACKED.includes(basename(path));
    if (isUntracked) untracked.push(path);
    return isUntracked;
  });
  for (const path of untracked) await copyTree(join(folder, path), clearWay(work, path));
  for (const path of files) {
    const copy = join(work, path);
    const { isFile, mode, mtime } = Deno.lstatSync(join(folder, path));
    if (!isFile || !exists(copy) || !Deno.lstatSync(copy).isFile) continue;
    if (mode !== null) Deno.chmodSync(copy, mode);
    if (mtime !== null) Deno.utimeSync(copy, mtime, mtime);
  }
}
