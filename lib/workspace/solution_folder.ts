import { join } from "@std/path";
import { findEntry } from "../bench/foreign/folders.ts";
import type { Task } from "../bench/task.ts";
import type { Mount } from "../sandbox/access.ts";
import { cachedFolder } from "../system/cache.ts";
import { markEmptyFolders, unmarkEmptyFolders } from "../system/empty_folders.ts";
import { UsageError } from "../system/errors.ts";
import { walk } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { hashEach, hashValue } from "../system/hash.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { borrowingRepo, checkOut, layOver } from "./checkout.ts";
import { hiddenHome } from "./hidden_paths.ts";
import { gatherScripts, runMounted } from "./mounted_script.ts";
import { taskRepo } from "./task_repo.ts";

export const SOLVE_SECONDS = 1800;

/** Copies a solution's folder to `scratch`, and gives the mounts at which its script expects it. */
export function solutionMounts(folder: string, scratch: string): Mount[] {
  const files = Object.fromEntries(walk(folder).map((path) => [path, join(folder, path)]));
  const from = gatherScripts(files, scratch);
  return ["/solution", "/oracle"].map((at) => ({ from, at, writable: false }));
}

async function runSolveScript(
  task: Task,
  place: { folder: string; script: string; root: string },
): Promise<void> {
  const { folder, script, root } = place;
  const { code, output } = await runMounted(task, {
    script: join("/solution", script.slice(folder.length)),
    work: join(root, "app"),
    mounts: solutionMounts(folder, join(root, "given")),
    read: [],
    paths: { hide: [hiddenHome()], expose: [] },
    seconds: SOLVE_SECONDS,
  });
  if (code === 0) return;
  throw new UsageError(
    `${script} ended with exit ${code}. It must work offline.\n${lastLines(output)}`,
  );
}

/** Writes all that differs from `base` in `work`, with the files that git ignores. */
export async function writePatch(
  { gitDir, work, base }: { gitDir: string; work: string; base: string },
  patch: string,
): Promise<void> {
  const inTree = [`--git-dir=${gitDir}`, `--work-tree=${work}`];
  const paths = [".", ":(exclude,glob)**/__pycache__/**"];
  await git(work, [...inTree, "add", "--all", "--force", "--", ...paths]);
  const diff = ["diff", "--cached", "--binary", "--no-renames", `--output=${patch}`, base];
  await git(work, [...inTree, ...diff]);
}

/** The folder holds a script to run, one patch, or the files as they should be. */
export async function solutionAsPatch(task: Task, folder: string): Promise<string> {
  const files = walk(folder);
  const script = findEntry(folder, "solve.sh", "solution.sh");
  const patches = files.filter((path) => /^[^/]+\.(patch|diff)$/i.test(path));
  if (!script && patches.length === 1) return join(folder, patches[0]);
  const repo = await taskRepo(task);
  const key = hashValue([
    repo.commit,
    hashEach(folder, files),
    task.container?.workdir,
    task.container?.env,
  ]);
  const cached = await cachedFolder(`solutions/${key}`, async (into) => {
    using root = tempFolder();
    const work = join(root.path, "app");
    await checkOut(repo, work);
    unmarkEmptyFolders(work);
    if (script) await runSolveScript(task, { folder, script, root: root.path });
    else layOver(folder, work);
    markEmptyFolders(work);
    const gitDir = await borrowingRepo(join(root.path, "kept"), repo);
    await writePatch({ gitDir, work, base: repo.commit }, join(into, "solution.patch"));
    if (Deno.statSync(join(into, "solution.patch")).size === 0) {
      throw new UsageError(
        `${folder} changes nothing in ${task.container?.workdir}, the only folder that is kept.`,
      );
    }
  });
  return join(cached, "solution.patch");
}
