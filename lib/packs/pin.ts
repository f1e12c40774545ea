import { applyEdits, modify } from "jsonc-parser";
import type { PackManifest } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import { isInside, writeAtomic } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath, tempFolder } from "../system/places.ts";
import { download } from "./source.ts";
import { hashFiles, packFolder, storePack } from "./store.ts";

/** Keeps the file's comments and layout. */
function setValue(text: string, keys: string[], value: string): string {
  return applyEdits(
    text,
    modify(text, keys, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
  );
}

/**
 * Points the manifest at a commit, tag, branch or version, and records the hash of what is there.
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
  let text = readUserText(manifest.path);
  const pinned = structuredClone(manifest);
  if (manifest.source.folder !== undefined) {
    pinned.hash = hashValue(hashFiles(packFolder(manifest)));
  } else {
    using scratch = tempFolder();
    const key = manifest.source.git ? "commit" : "version";
    const exact = await download(manifest.source, scratch.path, options);
    pinned.source[key] = exact;
    pinned.hash = hashValue(hashFiles(scratch.path));
    await storePack(pinned, scratch.path);
    text = setValue(text, ["source", key], exact);
  }
  writeAtomic(manifest.path, setValue(text, ["hash"], pinned.hash));
  return pinned;
}
