import type { Wired } from "../agents/agent.ts";
import type { ManagedSettings } from "../agents/managed_settings.ts";
import { assemble } from "../campaign/setup/assemble.ts";
import { leaveOut } from "../campaign/setup/leave_out.ts";
import type { SetupRequest } from "../campaign/setup/request.ts";
import { shellPolicy, type ShellRequest } from "../campaign/shell_policy.ts";
import type { Pack } from "../packs/pack.ts";
import { git } from "../system/git.ts";
import { tempFolder } from "../system/places.ts";

export interface Preparation extends Omit<ShellRequest, "packs">, SetupRequest {
  managed?: ManagedSettings | null;
}

export interface Prepared {
  base: string;
  wired: Wired;
  /** With what their installers made, and less what the config leaves out. */
  packs: Pack[];
  /** What the sandbox must show for the config's MCP servers to run. */
  read: string[];
}

/** Null if the set-up changed no file. */
async function commitSetup(work: string): Promise<string | null> {
  if (await git(work, ["status", "--porcelain"]) === "") return null;
  await git(work, ["add", "-A"]);
  await git(work, ["commit", "-q", "-m", "chore: configure the agent"]);
  return await git(work, ["rev-parse", "HEAD"]);
}

/**
 * Makes a wired work copy. The set-up is committed, so that the diff shows only the worker's work.
 */
export async function prepare(preparation: Preparation, work: string): Promise<Prepared> {
  const { repo, agent } = preparation;
  using staging = tempFolder();
  const { setup } = await leaveOut(await assemble(preparation, { work, staging: staging.path }));
  const { packs, config, servers, read } = setup;
  const managed = preparation.managed?.settings;
  const wired = agent.wire({ work, packs, config, servers, managed, ...shellPolicy(preparation) });
  return { base: await commitSetup(work) ?? repo.commit, wired, packs, read };
}
