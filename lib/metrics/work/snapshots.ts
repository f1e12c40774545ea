import { git, gitList } from "../../system/git.ts";
import type { ChangedFile, Files } from "./change.ts";

/** Path to blob id, for the regular files of a commit. */
export type Tree = ReadonlyMap<string, string>;

/** Larger files are generated or binary, and no person's test or record. */
const LARGEST_BYTES = 4_000_000;

export async function treeAt(repo: string, commit: string): Promise<Tree> {
  const entries = await gitList(repo, ["ls-tree", "-r", "-l", "-z", commit]);
  return new Map(entries.flatMap((entry): [string, string][] => {
    const [, id, size, path] = /^100\d+ blob (\w+) +(\d+)\t([^]*)$/.exec(entry) ?? [];
    return path && Number(size) <= LARGEST_BYTES && !/(^|\/)node_modules\//.test(path)
      ? [[path, id]]
      : [];
  }));
}

/** The paths that were added, changed or deleted. */
export function touchedPaths(before: Tree, after: Tree): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) =>
    before.get(path) !== after.get(path)
  );
}

/** The text of those of `paths` that the tree has, read with one process. */
export async function readFiles(
  repo: string,
  tree: Tree,
  paths: readonly string[],
): Promise<Files> {
  const present = paths.filter((path) => tree.has(path));
  if (present.length === 0) return new Map();
  const marker = crypto.randomUUID();
  const input = present.map((path) => `${tree.get(path)}\n`).join("");
  const texts = `\n${await git(repo, ["cat-file", `--batch=${marker}`], { input })}`.split(
    `\n${marker}\n`,
  ).slice(1);
  return new Map(present.map((path, index) => [path, texts[index]]));
}

/** The text files that were added or changed, among those that `wanted` accepts. */
export async function changedFiles(
  repo: string,
  trees: { before: Tree; after: Tree },
  wanted: (path: string) => boolean = () => true,
): Promise<ChangedFile[]> {
  const paths = touchedPaths(trees.before, trees.after).filter(wanted);
  const [before, after] = [
    await readFiles(repo, trees.before, paths),
    await readFiles(repo, trees.after, paths),
  ];
  return [...after].filter(([, text]) => !text.includes("\0"))
    .map(([path, text]) => ({ path, before: before.get(path) ?? "", after: text }));
}

export interface Commit {
  id: string;
  message: string;
}

/** The worker's own commits, oldest first: those below a run's snapshots, and those on its other branches. */
export async function workerCommits(
  repo: string,
  run: { base: string; snapshots: readonly string[] },
): Promise<Commit[]> {
  const tips = [...run.snapshots.map((snapshot) => `${snapshot}^`), "--branches=worker/*"];
  const entries = await gitList(repo, [
    "log",
    "-z",
    "--reverse",
    "--format=%H %B",
    ...tips,
    "--not",
    run.base,
  ]);
  return entries.map((entry) => ({
    id: entry.slice(0, entry.indexOf(" ")),
    message: entry.slice(entry.indexOf(" ") + 1),
  }));
}
