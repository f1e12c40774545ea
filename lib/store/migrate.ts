import { basename, join } from "@std/path";
import { git, gitList, nulList } from "../system/git/git.ts";
import { commitIndex, readCommit } from "../system/git/repo.ts";
import { indexInfo, treeAt } from "../system/git/tree.ts";
import { tempFolder } from "../system/places.ts";
import { verbatimPaths } from "./history.ts";

// The first release let git normalise line endings in a snapshot, which can change files that the
// worker never touched. Its snapshots are those whose message has no list of verbatim files.

interface Change {
  gitDir: string;
  base: string;
  snapshot: string;
  /** Points git at an index that holds the snapshot. */
  env: Record<string, string>;
}

async function changedInLineEndingsOnly({ gitDir, base, snapshot }: Change): Promise<string[]> {
  const diff = (...flags: string[]): Promise<string[]> =>
    gitList(gitDir, ["diff", "-z", "--no-renames", "--diff-filter=M", ...flags, base, snapshot]);
  const counts = await diff("--numstat", "--ignore-cr-at-eol");
  const edits = counts.filter((line) => !line.startsWith("0\t0\t"));
  const edited = new Set(edits.map((line) => line.split("\t")[2]));
  return (await diff("--name-only")).filter((path) => !edited.has(path));
}

async function wasNormalised(path: string, { gitDir, base, env }: Change): Promise<boolean> {
  const args = ["check-attr", "--cached", "-z", "text", "eol", "--", path];
  // Git answers with the path, the attribute and its value, once for each attribute.
  const [, , text, , , eol] = await gitList(gitDir, args, { env });
  const converts = text === "unspecified" ? eol !== "unspecified" : text !== "unset";
  return converts && (await git(gitDir, ["cat-file", "blob", `${base}:${path}`])).includes("\r");
}

/** The snapshot with the base's bytes in each file that only the normalising changed. */
export async function withoutNormalising(
  gitDir: string,
  base: string,
  snapshot: string,
): Promise<string> {
  if (await verbatimPaths(gitDir, snapshot)) return snapshot;
  const { paths: files } = await treeAt(gitDir, snapshot);
  if (!files.some((path) => basename(path) === ".gitattributes")) return snapshot;

  using scratch = tempFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  await git(gitDir, ["read-tree", snapshot], { env });
  const change = { gitDir, base, snapshot, env };
  const normalised = new Set<string>();
  for (const path of await changedInLineEndingsOnly(change)) {
    if (await wasNormalised(path, change)) normalised.add(path);
  }
  if (normalised.size === 0) return snapshot;

  const { entries } = await treeAt(gitDir, base);
  const originals = [...entries].filter(([path]) => normalised.has(path));
  const input = nulList(originals.map(indexInfo));
  await git(gitDir, ["update-index", "-z", "--index-info"], { env, input });
  const { parents } = await readCommit(gitDir, snapshot);
  return await commitIndex(gitDir, { parents, message: "Snapshot" }, env);
}

/**
 * The hash of each built-in oracle that a release had wrong, with that of its correction.
 * The change is ours, not the experimenter's, so a registration stands through it.
 */
export const CORRECTED_ORACLES: Readonly<Record<string, string>> = {
  "4fea5a3626b0d1ed": "cf711ab22d13dc51",
  "7fc720cfcc25c519": "6ac80912758a2ad4",
};
