import { basename, join } from "@std/path";
import { findEntry } from "../../bench/foreign/folders.ts";
import type { Task } from "../../bench/task.ts";
import type { Mount } from "../../sandbox/access.ts";
import { capture } from "../../sandbox/capture.ts";
import { ensureImage } from "../../sandbox/images.ts";
import { KeptContainer } from "../../sandbox/kept_container.ts";
import { cachedFolder } from "../../system/cache.ts";
import { UsageError } from "../../system/errors.ts";
import { walk } from "../../system/files.ts";
import { hashEach, hashValue } from "../../system/hash.ts";
import { tempFolder } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";
import { lastLines } from "../../system/shell.ts";
import { borrowingRepo } from "../checkout.ts";
import { gather } from "../gather.ts";
import { solutionMounts, SOLVE_SECONDS, writePatch } from "../solution_folder.ts";
import { taskRepo } from "../task_repo.ts";
import { engineFor } from "./find_engine.ts";
import { trackedFiles, wholeImage, wholeOf } from "./whole_container.ts";
import { AS_IN_HARBOR, wholeScript } from "./whole_script.ts";

export interface WholeSolution {
  /** The image of the container as the solution left it. */
  state: string;
  /** What it changed in the work folder; null if nothing. */
  patch: string | null;
}

function folderOf(task: Task): string {
  return task.milestones[0].reference as string;
}

/** Where the solution's script is among `mountSolution`'s mounts. */
export function solveScript(task: Task): string {
  return join("/solution", basename(findEntry(folderOf(task), "solve.sh") as string));
}

/** Copies the solution to `scratch`, and gives the mounts that show it. */
export function mountSolution(task: Task, scratch: string): Mount[] {
  return solutionMounts(folderOf(task), scratch).map((mount) => ({ ...mount, writable: true }));
}

async function solve(task: Task, tag: string): Promise<void> {
  announce(`Running the solution of ${task.name} in its container (once)...`);
  const { id } = await wholeImage(task);
  using scratch = tempFolder();
  await using container = new KeptContainer(await engineFor(task), { ...AS_IN_HARBOR, image: id });
  const launch = await wholeScript(task, {
    script: solveScript(task),
    mounts: mountSolution(task, scratch.path),
    env: { ...task.env, ...wholeOf(task).solutionEnv },
  });
  const { sandbox } = container;
  const { code, output } = await capture({ ...launch, sandbox }, { seconds: SOLVE_SECONDS });
  if (code === 0) return await container.saveAs(tag);
  throw new UsageError(
    `the solve.sh in ${folderOf(task)} ended with exit ${code}.\n${lastLines(output)}`,
  );
}

async function patchOf(task: Task, state: string): Promise<string | null> {
  const repo = await taskRepo(task);
  const cached = await cachedFolder(
    `solutions/${hashValue([repo.commit, state])}`,
    async (into) => {
      using root = tempFolder();
      const work = gather(await trackedFiles(task, state), join(root.path, "app"));
      const gitDir = await borrowingRepo(join(root.path, "kept"), repo);
      await writePatch({ gitDir, work, base: repo.commit }, join(into, "solution.patch"));
    },
  );
  const patch = join(cached, "solution.patch");
  return Deno.statSync(patch).size > 0 ? patch : null;
}

/** Runs the task's solve.sh in its container, once, and keeps what it leaves. */
export async function wholeSolution(task: Task): Promise<WholeSolution> {
  const folder = folderOf(task);
  const { solutionEnv } = wholeOf(task);
  const files = hashEach(folder, walk(folder));
  const start = await wholeImage(task);
  const key = hashValue([start.id, start.workdir, files, task.env, solutionEnv]);
  const tag = `localhost/flowbench-solution:${key}`;
  const { id } = await ensureImage(await engineFor(task), tag, () => solve(task, tag));
  return { state: id, patch: await patchOf(task, id) };
}
