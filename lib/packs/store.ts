import { join } from "@std/path";
import type { PackManifest } from "../bench/pack_schema.ts";
import { cachedFolder, evict, isCached } from "../system/cache.ts";
import { BlockedError, FlowbenchError, UsageError } from "../system/errors.ts";
import { copyFiles, isFolder, readTextIfAny, writeJson } from "../system/files.ts";
import { hashEach, hashValue } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";
import { cachePath, tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { describeSource, download, isPinned, packFiles } from "./source.ts";

type FileHashes = Record<string, string>;

export function hashFiles(folder: string): FileHashes {
  return hashEach(folder, packFiles(folder));
}

/** The key leaves out the source's address, so that a fetch from a mirror fills the same place. */
function cacheKey({ name, source }: PackManifest): string {
  const part = source.path || source.plugin ? [source.path, source.plugin] : [];
  return `packs/${name}-${hashValue([source.commit, source.npm, source.version, ...part])}`;
}

export function isFetched(manifest: PackManifest): boolean {
  return manifest.source.folder !== undefined || isCached(cacheKey(manifest));
}

export function packFolder(manifest: PackManifest): string {
  const { folder } = manifest.source;
  if (folder === undefined) return cachePath(cacheKey(manifest), "files");
  if (isFolder(join(manifest.root, folder))) return join(manifest.root, folder);
  throw new UsageError(
    `${manifest.path}: the folder ${folder} is not in the bench. Fix source.folder.`,
  );
}

function pinMismatch(manifest: PackManifest, files: FileHashes): string | null {
  if (manifest.hash === undefined || manifest.hash === hashValue(files)) return null;
  return `its content has the hash ${hashValue(files)}, but the manifest pins ${manifest.hash}`;
}

/** Puts downloaded files in the cache, in place of any that are there. */
export async function storePack(manifest: PackManifest, downloaded: string): Promise<void> {
  const files = hashFiles(downloaded);
  const mismatch = pinMismatch(manifest, files);
  if (mismatch) {
    throw new FlowbenchError(
      `pack ${manifest.name}: ${mismatch}. If you trust it, \`packs pin\` it anew.`,
    );
  }
  if (isFetched(manifest) && verifyPack(manifest).length > 0) evict(cacheKey(manifest));
  await cachedFolder(cacheKey(manifest), (folder) => {
    copyFiles(downloaded, join(folder, "files"), Object.keys(files));
    writeJson(join(folder, "hashes.json"), files);
  });
}

/** A failed fetch leaves the cache as it was. */
export async function fetchPack(
  manifest: PackManifest,
  options: { from?: string } = {},
): Promise<void> {
  if (manifest.source.folder !== undefined) return;
  if (!isPinned(manifest.source)) {
    const { commit, version } = manifest.source;
    throw new UsageError(
      `${manifest.path}: "${commit ?? version}" is no full commit id or exact version, so it ` +
        `could change between runs. \`flowbench packs pin ${manifest.name}\` writes one.`,
    );
  }
  announce(
    `Fetching pack ${manifest.name} from ${options.from ?? describeSource(manifest.source)}...`,
  );
  using scratch = tempFolder();
  try {
    await download(manifest.source, scratch.path, options);
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    const wayOut = `On a closed network: flowbench packs fetch ${manifest.name} --from PATH_OR_URL`;
    throw new BlockedError(`pack ${manifest.name}: ${error.message}\n${wayOut}`);
  }
  await storePack(manifest, scratch.path);
}

function changesBetween(before: FileHashes, after: FileHashes): string[] {
  return Object.keys({ ...before, ...after }).flatMap((path) => {
    if (!before[path]) return [`${path} was added`];
    if (!after[path]) return [`${path} was removed`];
    return before[path] === after[path] ? [] : [`${path} was changed`];
  });
}

/** How a fetched pack differs from what was fetched and pinned; empty if it does not. */
export function verifyPack(manifest: PackManifest): string[] {
  const now = hashFiles(packFolder(manifest));
  const fetched: FileHashes | undefined = manifest.source.folder === undefined
    ? parseLine(readTextIfAny(cachePath(cacheKey(manifest), "hashes.json")) ?? "")
    : now;
  if (!fetched) return ["the cache's list of its files is damaged"];
  const changes = changesBetween(fetched, now);
  const mismatch = pinMismatch(manifest, now);
  return changes.length === 0 && mismatch ? [mismatch] : changes;
}

/** What to do about a pack that fails `verifyPack`. */
export function remedyFor({ name, source }: PackManifest): string {
  return source.folder
    ? `\`flowbench packs pin ${name}\` accepts it.`
    : `\`flowbench packs fetch ${name}\` restores it.`;
}

/** The pack's folder and hash. It is fetched on first use, and refused if it has changed. */
export async function verifiedPack(
  manifest: PackManifest,
): Promise<{ folder: string; hash: string }> {
  if (!isFetched(manifest)) await fetchPack(manifest);
  const faults = verifyPack(manifest);
  if (faults.length > 0) {
    throw new FlowbenchError(
      `pack ${manifest.name}: ${faults.slice(0, 5).join("; ")}. ${remedyFor(manifest)}`,
    );
  }
  const folder = packFolder(manifest);
  return { folder, hash: manifest.hash ?? hashValue(hashFiles(folder)) };
}
