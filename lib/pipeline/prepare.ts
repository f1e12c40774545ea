import { join } from "@std/path";
import type { Agent, Wired } from "../agents/agent.ts";
import type { ManagedSettings } from "../agents/managed_settings.ts";
import { readJsonObject } from "../packs/contents.ts";
import { installPack } from "../packs/install.ts";
import { mergeSettings } from "../packs/merge_settings.ts";
import type { Pack } from "../packs/pack.ts";
import { unmarkEmptyFolders } from "../system/empty_folders.ts";
import { UsageError } from "../system/errors.ts";
import { exists, readTextIfAny, writeJson, writeText } from "../system/files.ts";
import { git } from "../system/git.ts";
import { tempFolder } from "../system/places.ts";
import { checkOut, exclude } from "../workspace/checkout.ts";
import type { TaskRepo } from "../workspace/task_repo.ts";
import { trimRepoSettings } from "../campaign/repo_settings.ts";
import { shellPolicy, type ShellRequest } from "../campaign/shell_policy.ts";

export interface Preparation extends ShellRequest {
  packs: readonly Pack[];
  repo: TaskRepo;
  agent: Agent;
  managed?: ManagedSettings | null;
}

export interface Prepared {
  base: string;
  wired: Wired;
  /** With what their installers made. */
  packs: Pack[];
}

/** Adds to what the repo has there. */
function append(path: string, text: string): void {
  if (path.endsWith(".json") && exists(path)) {
    return writeJson(path, mergeSettings(readJsonObject(path), JSON.parse(text)));
  }
  const before = readTextIfAny(path)?.trimEnd();
  const added = `${text.trimEnd()}\n`;
  writeText(path, before ? `${before}\n\n${added}` : added);
}

function addSetupFiles({ packs, config, agent }: Preparation, work: string): void {
  for (const pack of packs) {
    for (const { path, from, text } of pack.setupFiles) {
      if (from !== undefined && !exists(join(pack.folder, from))) {
        throw new UsageError(
          `${pack.path}: setupFiles names ${from}, which is not in the pack. Fix the path.`,
        );
      }
      const content = text ?? Deno.readTextFileSync(join(pack.folder, from as string));
      append(join(work, path.replace("{instructions}", agent.instructionsFile)), content);
    }
  }
  if (config.instructions) append(join(work, agent.instructionsFile), config.instructions);
}

/**
 * Makes a wired work copy. The set-up is committed, so that the diff shows only the worker's work.
 */
export async function prepare(preparation: Preparation, work: string): Promise<Prepared> {
  const { task, config, repo, agent, sandbox } = preparation;
  await checkOut(repo, work);
  if (task.keepsEveryFile) unmarkEmptyFolders(work);
  exclude(work, [
    ...agent.privateFolders,
    ...(task.setup?.folders ?? []).map((folder) => `/${folder}`),
  ]);
  await trimRepoSettings(repo, agent, work);
  using staging = tempFolder();
  const packs = [];
  for (const pack of preparation.packs) {
    packs.push(
      await installPack(pack, {
        work,
        staging: join(staging.path, pack.name),
        hide: sandbox.hide,
      }),
    );
  }
  addSetupFiles(preparation, work);
  const managed = preparation.managed?.settings;
  const wired = agent.wire({ work, packs, config, managed, ...shellPolicy(preparation) });
  if (await git(work, ["status", "--porcelain"]) === "") return { base: repo.commit, wired, packs };
  await git(work, ["add", "-A"]);
  await git(work, ["commit", "-q", "-m", "chore: configure the agent"]);
  return { base: await git(work, ["rev-parse", "HEAD"]), wired, packs };
}
