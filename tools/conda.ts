import { which } from "../lib/system/places.ts";
import { trustedShell } from "../lib/system/shell.ts";

/** Makes an environment at `prefix` with one package from conda-forge. It needs no root. */
export async function installFromCondaForge(prefix: string, spec: string): Promise<void> {
  const installer = ["micromamba", "mamba", "conda"].find(which);
  if (!installer) throw new Error(`${spec} comes from conda-forge. Install micromamba.`);
  console.error(`Installing ${spec} from conda-forge into the cache (once)...`);
  const $ = trustedShell();
  await $`${installer} create -y -q -p ${prefix} --override-channels -c conda-forge ${spec}`;
}
