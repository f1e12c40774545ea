import { basename, join, relative } from "@std/path";
import type { PackSource } from "../../bench/pack_schema.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, exists, isFolder, isInside, realPath } from "../../system/files.ts";
import { isGitUrl } from "../../system/git/git.ts";
import { nearest } from "../../system/suggest.ts";
import { readJsonObject } from "../contents.ts";
import { gitAddress, isGitHubName } from "../marketplace.ts";
import { download, withVersion } from "../source.ts";
import type { AddRequest } from "./draft.ts";
import { unignoredFiles } from "../own_files.ts";

const NPM_PACKAGE = /^(?:npm:)?((?:@[\w.-]+\/)?\w[\w.-]*)(?:@(.+))?$/;

function isBareRepo(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => exists(join(folder, name)));
}

/** What the user's words stand for. A `folder` is absolute here, and a version may be a tag. */
export function sourceOf({ source, ref }: AddRequest, shipped: readonly string[]): PackSource {
  if (isFolder(source)) {
    const folder = realPath(source);
    if (isBareRepo(folder)) return { git: folder, commit: ref ?? "HEAD" };
    if (ref === undefined) return { folder };
    if (exists(join(folder, ".git"))) return { git: folder, commit: ref };
    throw new UsageError(`${source} is not a git repo, so it has no ${ref}. Leave out --ref.`);
  }
  if (exists(source)) {
    throw new UsageError(
      `${source} is a file. Give a folder, or for a tarball its package's name with --from FILE.`,
    );
  }
  if (isGitUrl(source) || isGitHubName(source)) {
    return { git: gitAddress(source), commit: ref ?? "HEAD" };
  }
  const [, npm, version] = NPM_PACKAGE.exec(source) ?? [];
  if (!npm) {
    throw new UsageError(
      `${source} is no folder, git URL or npm package. The shipped packs: ${shipped.join(", ")}`,
    );
  }
  // A slip of the finger must not fetch a stranger's package.
  const meant = npm === source && nearest(source, shipped);
  if (meant) {
    throw new UsageError(
      `unknown pack "${source}". Did you mean "${meant}"? For the npm package, give npm:${source}`,
    );
  }
  return { npm, version: ref ?? version ?? "latest" };
}

/** Fills `folder` with the source, and gives it with its exact version. */
export async function fetchSource(
  source: PackSource,
  folder: string,
  options: { root: string; from?: string },
): Promise<PackSource> {
  const { root, from } = options;
  if (source.folder === undefined) {
    const exact = await download(source, folder, { from });
    // An unpacked package that `from` names has no registry to resolve a tag.
    const version = source.npm && readJsonObject(join(folder, "package.json")).version;
    return withVersion(source, typeof version === "string" ? version : exact);
  }
  const own = source.folder;
  if (own === root) throw new UsageError(`${own} is the bench itself. Give the pack's folder.`);
  // A bench that lies in its pack's repo holds the oracles.
  const bench = isInside(root, own) ? `${relative(own, root)}/` : null;
  const files = (await unignoredFiles(own)).filter((path) => !bench || !path.startsWith(bench));
  // Such a folder is read as its project's, so that its settings count.
  copyFiles(own, basename(own) === ".claude" ? join(folder, ".claude") : folder, files);
  return source;
}
