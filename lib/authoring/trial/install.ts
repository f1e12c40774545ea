import { BlockedError } from "../../system/errors.ts";
import { type Dependencies, dependenciesFor } from "../../workspace/dependencies.ts";
import { dependencyKey } from "../../workspace/dependency_key.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { Refusal } from "../refusal.ts";
import { draftTask, type Trial } from "./trial.ts";

/** A trial whose set-up works. */
export interface Installed {
  trial: Trial;
  warnings: string[];
  /** The installed files that are emptied, since they hold the answer. */
  withheld: readonly string[];
}

/** Throws the set-up's error. */
async function installOnce(trial: Trial): Promise<readonly string[]> {
  const task = draftTask(trial);
  const repo = await taskRepo(task);
  const needs = task.setup ? await dependencyKey(task.setup, repo) : null;
  const install = (): Promise<Dependencies | null> => dependenciesFor(task, repo, trial.sandbox);
  // The cache keeps an install that works. This keeps one that fails from being tried again.
  await trial.shared.once(["install", needs, task.tools], install);
  return (await install())?.withheld ?? [];
}

/** Installs with the toolchain's set-up, or else with the first of its fallbacks that works. */
export async function install(planned: Trial): Promise<Installed> {
  const { setup, fallbacks = [] } = planned.toolchain;
  let failure: BlockedError | undefined;
  for (const way of [{ setup, instead: "" }, ...fallbacks]) {
    const trial = { ...planned, toolchain: { ...planned.toolchain, setup: way.setup } };
    try {
      const withheld = await installOnce(trial);
      const warning = `the install failed, so the task ${way.instead}.\n${failure?.message}`;
      return { trial, withheld, warnings: failure ? [warning] : [] };
    } catch (error) {
      if (!(error instanceof BlockedError)) throw error;
      failure ??= error;
    }
  }
  throw new Refusal("setup_fails", `${failure!.message}\nGive --setup COMMAND, or --setup none.`);
}
