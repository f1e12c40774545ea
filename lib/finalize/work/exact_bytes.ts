// `.gitattributes` can make git change a file's bytes on its way in and out. A snapshot must give back what was left.
import { join } from "@std/path";
import { exists, remove, writeText } from "../../system/files.ts";
import { git, gitList, nulList, tryGit } from "../../system/git.ts";
import { tempFolder } from "../../system/places.ts";

/** Starts the line of a snapshot's message that lists the files to check out with no conversion. */
const VERBATIM = "Verbatim: ";

/** The attributes with which a checkout differs from what is stored. */
const CONVERTING = ["eol", "ident", "working-tree-encoding"];

function attributesFile(gitDir: string): string {
  return join(gitDir, "info", "attributes");
}

/** Overrules every `.gitattributes`. */
export function stopConverting(gitDir: string): void {
  writeText(attributesFile(gitDir), "* -text -eol -ident -filter -working-tree-encoding\n");
}

export function snapshotMessage(name: string, verbatim: readonly string[]): string {
  return `Snapshot: ${name}\n\n${VERBATIM}${JSON.stringify(verbatim)}\n`;
}

/** Null for a commit whose message has no such list. */
export async function verbatimPaths(repo: string, commit: string): Promise<string[] | null> {
  const message = await git(repo, ["cat-file", "commit", commit]);
  const listed = message.split("\n").find((line) => line.startsWith(VERBATIM));
  return listed ? JSON.parse(listed.slice(VERBATIM.length)) : null;
}

async function convertedPaths(work: string, inTree: readonly string[]): Promise<string[]> {
  const regular = (await gitList(work, [...inTree, "ls-files", "-z", "--stage"]))
    .filter((entry) => entry.startsWith("100"))
    .map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const answer = await git(work, [...inTree, "check-attr", "-z", "--stdin", ...CONVERTING], {
    input: nulList(regular),
  });
  const fields = answer.split("\0");
  const paths = new Set<string>();
  for (let index = 0; index + 2 < fields.length; index += 3) {
    if (!["unspecified", "unset", "lf"].includes(fields[index + 2])) paths.add(fields[index]);
  }
  return [...paths];
}

function sameBytes(one: string, other: string): boolean {
  if (!exists(other)) return false;
  const [a, b] = [Deno.readFileSync(one), Deno.readFileSync(other)];
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/**
 * The index holds each file's own bytes, so one that git converted on checkout would differ from the base in every
 * line. This stores it as git would, if a checkout then gives the same bytes. Returns those for which it does not.
 */
export async function convertWhereLossless(
  repo: { work: string; gitDir: string; base: string },
): Promise<string[]> {
  const { work, gitDir, base } = repo;
  const inTree = [`--git-dir=${gitDir}`, `--work-tree=${work}`];
  remove(attributesFile(gitDir));
  const converted = await convertedPaths(work, inTree);
  if (converted.length === 0) return [];
  const changed = new Set(
    await gitList(gitDir, ["diff-index", "--cached", "--name-only", "-z", base]),
  );
  using trial = tempFolder();
  const env = { GIT_INDEX_FILE: join(trial.path, "index") };
  const candidates = converted.filter((path) => changed.has(path));
  // Git refuses a file that is not in its declared encoding. All are then left verbatim.
  await tryGit(work, [...inTree, "update-index", "--add", "-z", "--stdin"], {
    env,
    input: nulList(candidates),
  });
  await tryGit(work, [...inTree, "checkout-index", "--all", `--prefix=${trial.path}/files/`], {
    env,
  });
  const lossless = new Set(
    candidates.filter((path) => sameBytes(join(work, path), join(trial.path, "files", path))),
  );
  const entries = (await gitList(gitDir, ["ls-files", "-z", "--stage"], { env }))
    .filter((entry) => lossless.has(entry.slice(entry.indexOf("\t") + 1)));
  await git(gitDir, ["update-index", "-z", "--index-info"], { input: nulList(entries) });
  return converted.filter((path) => !lossless.has(path));
}

/** Writes files as the index has them. */
export async function checkOutPaths(work: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  for (const path of paths) remove(join(work, path));
  await git(work, ["checkout-index", "-f", "-z", "--stdin"], { input: nulList(paths) });
}

/** Checks a commit out into the empty work copy `work`. A snapshot comes out byte for byte as it was left. */
export async function checkOutExactly(work: string, commit: string): Promise<void> {
  const [listed] = await Promise.all([
    verbatimPaths(work, commit),
    git(work, ["read-tree", "--reset", "-u", commit]),
  ]);
  const verbatim = new Set(listed);
  if (verbatim.size === 0) return;
  // A merged run's bundle was made elsewhere, so only paths that git has checked are used.
  const paths = (await gitList(work, ["ls-files", "-z"])).filter((path) => verbatim.has(path));
  const gitDir = join(work, ".git");
  stopConverting(gitDir);
  await checkOutPaths(work, paths);
  remove(attributesFile(gitDir));
}
