import { join } from "@std/path";
import type { Wired, WireRequest } from "../agents/agent.ts";
import type { ManagedSettings } from "../agents/managed_settings.ts";
import { packRoot } from "../agents/pack_files.ts";
import { PLUGIN_HOST } from "../agents/registry.ts";
import { assemble } from "./setup/assemble.ts";
import { leaveOut } from "./setup/leave_out.ts";
import type { SetupRequest } from "./setup/request.ts";
import { shellPolicy, type ShellRequest } from "./plan/shell_policy.ts";
import type { Pack } from "../packs/pack.ts";
import { isPlugin } from "../packs/plugin.ts";
import { isFolder } from "../system/files.ts";
import { git } from "../system/git/git.ts";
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
  /** The plugins' programs, where no CLI puts them on PATH. */
  bins: string[];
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
export async function prepare(
  preparation: Preparation,
  place: Pick<WireRequest, "work" | "outside" | "home">,
): Promise<Prepared> {
  const { repo, agent } = preparation;
  const { work, outside } = place;
  using staging = tempFolder();
  const { setup } = await leaveOut(await assemble(preparation, { work, staging: staging.path }));
  const { packs, config, servers, read } = setup;
  const managed = preparation.managed?.settings;
  const wired = agent.wire({
    ...place,
    packs,
    config,
    servers,
    managed,
    ...shellPolicy(preparation),
  });
  const bins = packs.filter(({ wiring }) => agent !== PLUGIN_HOST || wiring === "project")
    .filter(({ folder, install }) => !install && isPlugin(folder) && isFolder(join(folder, "bin")))
    .map((pack) => join(packRoot(pack, outside), "bin"));
  return { base: await commitSetup(work) ?? repo.commit, wired, packs, read, bins };
}
