import { saveEdited, setValue } from "../bench/jsonc_edit.ts";
import type { PackManifest } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath, tempFolder } from "../system/places.ts";
import { download, withVersion } from "./source.ts";
import { hashFiles, packFolder, storePack } from "./store.ts";

/** A manifest's text, with the version and the hash of `pinned`. */
export function pinnedText(text: string, { source, hash }: PackManifest): string {
  const key = source.git ? "commit" : "version";
  const versioned = source.folder ? text : setValue(text, ["source", key], source[key]);
  return setValue(versioned, ["hash"], hash);
}

/**
 * Points the manifest at a commit, tag, branch or version, and records the hash of what is there.
 * Without `ref`, it is the one that the manifest names.
 */
export async function pinPack(
  manifest: PackManifest,
  options: { ref?: string; from?: string },
): Promise<PackManifest> {
  if (manifest.path === null) {
    throw new UsageError(`${manifest.name} has no manifest, so there is nothing to pin.`);
  }
  if (isInside(manifest.path, cachePath())) {
    throw new UsageError(
      "the built-in bench cannot be changed. `flowbench init --example` writes a copy that can.",
    );
  }
  const pinned = structuredClone(manifest);
  if (manifest.source.folder !== undefined) {
    pinned.hash = hashValue(hashFiles(packFolder(manifest)));
  } else {
    using scratch = tempFolder();
    const exact = await download(manifest.source, scratch.path, options);
    pinned.source = withVersion(manifest.source, exact);
    pinned.hash = hashValue(hashFiles(scratch.path));
    await storePack(pinned, scratch.path);
  }
  saveEdited(manifest.path, pinnedText(readUserText(manifest.path), pinned));
  return pinned;
}
