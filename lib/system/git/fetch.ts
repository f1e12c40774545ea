// Reading a user's repo, by its path or URL.

import type { ToolResult } from "../shell.ts";
import { isGitUrl, tryGit } from "./git.ts";

/** The user's git config has their logins, and says which repos of other owners are safe to read. */
export const AS_USER = { remote: true };

/**
 * Git serves a local repo by rules meant for a server. It fetches nothing that a partial clone lacks,
 * and wants a `safe.directory` for the .git folder besides the one for the repo.
 */
const UPLOAD_PACK = "--upload-pack=GIT_NO_LAZY_FETCH=0 git -c 'safe.directory=*' upload-pack";

export async function fetchFrom(
  source: string,
  { into, flags, refs }: { into: string; flags: readonly string[]; refs: readonly string[] },
): Promise<ToolResult> {
  const isTrusted = !isGitUrl(source) &&
    (await tryGit(source, ["rev-parse", "--git-dir"], AS_USER)).code === 0;
  const args = ["fetch", "-q", "--no-tags", ...flags, ...isTrusted ? [UPLOAD_PACK] : []];
  return await tryGit(into, [...args, "--", source, ...refs], AS_USER);
}

/** Reading an old file there takes a round trip to its server. */
export async function isPartialClone(repo: string): Promise<boolean> {
  const keys = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;
  return (await tryGit(repo, ["config", "--get-regexp", keys], AS_USER)).code === 0;
}
