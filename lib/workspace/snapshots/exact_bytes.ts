// `.gitattributes` can make git change a file's bytes when it stores or checks out the file.
// A snapshot must give back exactly what the worker left.
import { Buffer } from "node:buffer";
import { join } from "@std/path";
import { verbatimPaths } from "../../store/history.ts";
import { exists, remove, writeText } from "../../system/files.ts";
import {
  git,
  gitList,
  nulList,
  tryGit,
  type WorkTree,
  workTreeFlags,
} from "../../system/git/git.ts";
import { tempFolder } from "../../system/places.ts";

/** The attributes with which a checkout differs from what is stored. */
const CONVERTING = ["eol", "ident", "working-tree-encoding"];
const HARMLESS_VALUES = ["unspecified", "unset", "lf"];

function attributesFile(gitDir: string): string {
  return join(gitDir, "info", "attributes");
}

/** Overrules every `.gitattributes`. */
export function stopConverting(gitDir: string): void {
  writeText(attributesFile(gitDir), "* -text -eol -ident -filter -working-tree-encoding\n");
}

/** The path in a line of `git ls-files --stage`. */
function pathOf(entry: string): string {
  return entry.slice(entry.indexOf("\t") + 1);
}

/** The staged files that a checkout would convert. */
async function convertedPaths(repo: WorkTree): Promise<string[]> {
  const inTree = workTreeFlags(repo);
  const staged = await gitList(repo.work, [...inTree, "ls-files", "-z", "--stage"]);
  const regularFiles = staged.filter((entry) => entry.startsWith("100")).map(pathOf);
  const answer = await git(repo.work, [...inTree, "check-attr", "-z", "--stdin", ...CONVERTING], {
    input: nulList(regularFiles),
  });
  const fields = answer.split("\0");
  const paths = new Set<string>();
  for (let index = 0; index + 2 < fields.length; index += 3) {
    const [path, , value] = fields.slice(index, index + 3);
    if (!HARMLESS_VALUES.includes(value)) paths.add(path);
  }
  return [...paths];
}

function sameBytes(one: string, other: string): boolean {
  return exists(other) && Buffer.compare(Deno.readFileSync(one), Deno.readFileSync(other)) === 0;
}

/**
 * Stores files as git would and checks them out. Gives the entries of those that come back equal.
 */
async function losslessEntries(repo: WorkTree, paths: readonly string[]): Promise<string[]> {
  using trial = tempFolder();
  const env = { GIT_INDEX_FILE: join(trial.path, "index") };
  const copies = join(trial.path, "files");
  const inTree = workTreeFlags(repo);
  // Git refuses a file that is not in its declared encoding. None then counts as lossless.
  await tryGit(repo.work, [...inTree, "update-index", "--add", "-z", "--stdin"], {
    env,
    input: nulList(paths),
  });
  await tryGit(repo.work, [...inTree, "checkout-index", "--all", `--prefix=${copies}/`], { env });
  const entries = await gitList(repo.gitDir, ["ls-files", "-z", "--stage"], { env });
  return entries.filter((entry) =>
    sameBytes(join(repo.work, pathOf(entry)), join(copies, pathOf(entry)))
  );
}

/**
 * The index holds each file's own bytes, so a file that git converted on checkout differs from the
 * base in every line. This stages it as git would, provided that a checkout gives the same bytes.
 * Returns the files that must be checked out unconverted.
 */
export async function convertWhereLossless(repo: WorkTree & { base: string }): Promise<string[]> {
  const { gitDir, base } = repo;
  remove(attributesFile(gitDir));
  const converted = await convertedPaths(repo);
  if (converted.length === 0) return [];
  const changed = new Set(
    await gitList(gitDir, ["diff-index", "--cached", "--name-only", "-z", base]),
  );
  const entries = await losslessEntries(repo, converted.filter((path) => changed.has(path)));
  await git(gitDir, ["update-index", "-z", "--index-info"], { input: nulList(entries) });
  const lossless = new Set(entries.map(pathOf));
  return converted.filter((path) => !lossless.has(path));
}

/** Writes files as the index has them. */
export async function checkOutPaths(work: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  for (const path of paths) remove(join(work, path));
  await git(work, ["checkout-index", "-f", "-z", "--stdin"], { input: nulList(paths) });
}

/** Checks a commit out into the empty work copy `work`. A snapshot comes out byte for byte. */
export async function checkOutExactly(work: string, commit: string): Promise<void> {
  await git(work, ["read-tree", "--reset", "-u", commit]);
  const verbatim = new Set(await verbatimPaths(work, commit));
  if (verbatim.size === 0) return;
  // A merged run's bundle was made elsewhere, so only paths that git has accepted are used.
  const paths = (await gitList(work, ["ls-files", "-z"]))
    .filter((path) => verbatim.has(path) && exists(join(work, path)));
  const gitDir = join(work, ".git");
  stopConverting(gitDir);
  await checkOutPaths(work, paths);
  remove(attributesFile(gitDir));
}
