import { join, resolve } from "@std/path";
import type { PackSource } from "../bench/pack_schema.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { copyFiles, exists, isFolder, makeFolder, namesIn, walk } from "../system/files.ts";
import { AS_USER } from "../system/git/fetch.ts";
import { isGitUrl, tryGit } from "../system/git/git.ts";
import { initRepo, writeTree } from "../system/git/repo.ts";
import { NO_SCRIPTS } from "../system/npm_tool.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines, trustedShell } from "../system/shell.ts";
import { extractPack } from "./extract.ts";

/** Whether the source names one version for good, as a tag, a branch or a range does not. */
export function isPinned({ commit, version }: PackSource): boolean {
  if (commit !== undefined) return /^[0-9a-f]{40}$/.test(commit);
  return version === undefined || /^\d+\.\d+\.\d+\S*$/.test(version);
}

export function withVersion(source: PackSource, exact: string): PackSource {
  return source.git ? { ...source, commit: exact } : { ...source, version: exact };
}

export function describeSource(source: PackSource): string {
  const part = source.path ? `${source.path} in ` : "";
  if (source.git) return `${part}${source.git} at ${source.commit?.slice(0, 12)}`;
  return source.npm ? `${part}${source.npm}@${source.version}` : `${source.folder}`;
}

export function packFiles(folder: string, skip?: (path: string) => boolean): string[] {
  return walk(folder, (path) => path === ".git" || path.endsWith(".DS_Store") || !!skip?.(path));
}

async function fetchGit(from: string, ref: string, folder: string): Promise<string> {
  using scratch = tempFolder();
  await initRepo(scratch.path, { bare: true });
  const fetch = (...args: string[]): ReturnType<typeof tryGit> =>
    tryGit(scratch.path, ["fetch", "-q", ...args], AS_USER);
  const direct = await fetch("--depth=1", "--", from, ref);
  // A short id, or a server that serves only named refs, needs the whole history.
  const whole = direct.code === 0
    ? direct
    : await fetch("--update-shallow", "--", from, "+refs/*:refs/*");
  if (whole.code !== 0) {
    throw new BlockedError(`git cannot fetch ${from}: ${lastLines(whole.stderr, 3)}`);
  }
  const found = await tryGit(scratch.path, [
    "rev-parse",
    "--verify",
    `${direct.code === 0 ? "FETCH_HEAD" : ref}^{commit}`,
  ]);
  if (found.code !== 0) {
    throw new UsageError(`${from} has no commit, tag or branch "${ref}". Is the clone up to date?`);
  }
  const commit = found.stdout.trim();
  await writeTree({ gitDir: scratch.path, commit }, folder);
  return commit;
}

async function fetchNpm(spec: string, folder: string): Promise<string> {
  using scratch = tempFolder();
  const $ = trustedShell({
    cwd: scratch.path,
    env: NO_SCRIPTS,
    failure: (stderr) => new BlockedError(`npm cannot fetch ${spec}: ${lastLines(stderr, 4)}`),
  });
  await $`npm pack --ignore-scripts --prefer-offline -- ${spec}`;
  const [tarball] = namesIn(scratch.path);
  const inFolder = trustedShell({
    cwd: folder,
    failure: (stderr) => new BlockedError(`cannot unpack ${spec}: ${lastLines(stderr, 2)}`),
  });
  await inFolder`tar -xzf ${join(scratch.path, tarball)} --strip-components=1`;
  return JSON.parse(Deno.readTextFileSync(join(folder, "package.json"))).version;
}

interface DownloadOptions {
  /** In place of the source's address. */
  from?: string;
  /** In place of its commit or version. */
  ref?: string;
}

async function downloadWhole(
  source: PackSource,
  folder: string,
  options: DownloadOptions,
): Promise<string> {
  makeFolder(folder);
  const from = options.from && (isGitUrl(options.from) ? options.from : resolve(options.from));
  if (from && !isGitUrl(from) && !exists(from)) {
    throw new UsageError(`--from ${options.from}: no such file or folder.`);
  }
  if (source.git) {
    return await fetchGit(from ?? source.git, options.ref ?? source.commit as string, folder);
  }
  if (!from || !isFolder(from)) {
    return await fetchNpm(from ?? `${source.npm}@${options.ref ?? source.version}`, folder);
  }
  copyFiles(from, folder, packFiles(from));
  return options.ref ?? source.version as string;
}

/** Fills `folder` with a git or npm source, and returns the commit or version that it got. */
export async function download(
  source: PackSource,
  folder: string,
  options: DownloadOptions = {},
): Promise<string> {
  if (!source.path && !source.plugin) return await downloadWhole(source, folder, options);
  using whole = tempFolder();
  const exact = await downloadWhole(source, whole.path, options);
  extractPack(whole.path, source, folder);
  return exact;
}
