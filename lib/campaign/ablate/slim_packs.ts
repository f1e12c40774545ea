import { join } from "@std/path";
import type { Pack } from "../../packs/pack.ts";
import { writeSlimPack } from "../../packs/slim.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, isFolder, namesIn } from "../../system/files.ts";

/** Throws now for what would stop `writeSlimPacks` after the money is spent. */
export function requireWritable(packs: readonly Pack[], folder: string): void {
  if (exists(folder) && (!isFolder(folder) || namesIn(folder).length > 0)) {
    throw new UsageError(`--write: ${folder} is not empty. Give a new folder.`);
  }
  if (packs.length === 0) throw new UsageError("--write: the config has no pack. Leave it out.");
  const generated = packs.find((pack) => pack.install || pack.registers);
  if (generated === undefined) return;
  throw new UsageError(
    `--write: pack ${generated.name} makes its parts as it runs, so there is no folder to slim. ` +
      "Leave --write out, and use `without` in a config.",
  );
}

/** One pack goes into the folder itself, and several into a folder each. */
export function writeSlimPacks(
  packs: readonly Pack[],
  without: readonly string[],
  folder: string,
): void {
  for (const pack of packs) {
    writeSlimPack(pack, without, packs.length === 1 ? folder : join(folder, pack.name));
  }
}
