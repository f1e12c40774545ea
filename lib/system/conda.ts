import { which } from "./places.ts";
import { announce } from "./progress.ts";
import { trustedShell } from "./shell.ts";

export const CONDA_INSTALLERS = ["micromamba", "mamba", "conda"];

/** Makes an environment at `prefix` with one package from conda-forge. It needs no root. */
export async function installFromCondaForge(prefix: string, spec: string): Promise<void> {
  const installer = CONDA_INSTALLERS.find(which);
  if (!installer) throw new Error(`${spec} comes from conda-forge. Install micromamba.`);
  announce(`Installing ${spec} from conda-forge into the cache (once)...`);
  const $ = trustedShell();
  await $`${installer} create -y -q -p ${prefix} --override-channels -c conda-forge ${spec}`;
}
