import { git, gitList } from "../../system/git/git.ts";
import { entriesOf } from "../../system/git/commit.ts";
import type { ChangedFile, Files } from "./change.ts";

/** Path to blob id, for the regular files of a commit. */
export type Tree = ReadonlyMap<string, string>;

export interface TreePair {
  before: Tree;
  after: Tree;
}

/** Larger files are generated or binary, so they are neither tests nor records. */
const LARGEST_BYTES = 4_000_000;
const INSTALLED = /(^|\/)node_modules\//;

export async function treeAt(repo: string, commit: string): Promise<Tree> {
  const tree = new Map<string, string>();
  for (const [path, { mode, id, size }] of await entriesOf(repo, commit)) {
    const isRegularFile = mode.startsWith("100");
    if (isRegularFile && size <= LARGEST_BYTES && !INSTALLED.test(path)) tree.set(path, id);
  }
  return tree;
}

/** The paths that were added, changed or deleted. */
export function touchedPaths(before: Tree, after: Tree): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => before.get(path) !== after.get(path));
}

/** The text of those of `paths` that the tree has, read with one process. */
export async function readFiles(
  repo: string,
  tree: Tree,
  paths: readonly string[],
): Promise<Files> {
  const present = paths.filter((path) => tree.has(path));
  if (present.length === 0) return new Map();
  // git prints this line before each file, and no file can hold it.
  const marker = crypto.randomUUID();
  const input = present.map((path) => `${tree.get(path)}\n`).join("");
  const output = await git(repo, ["cat-file", `--batch=${marker}`], { input });
  const texts = `\n${output}`.split(`\n${marker}\n`).slice(1);
  return new Map(present.map((path, index) => [path, texts[index]]));
}

/** The text files that were added or changed, among those that `wanted` accepts. */
export async function changedFiles(
  repo: string,
  trees: TreePair,
  wanted: (path: string) => boolean = () => true,
): Promise<ChangedFile[]> {
  const paths = touchedPaths(trees.before, trees.after).filter(wanted);
  const before = await readFiles(repo, trees.before, paths);
  const after = await readFiles(repo, trees.after, paths);
  return [...after]
    .filter(([, text]) => !text.includes("\0"))
    .map(([path, text]) => ({ path, before: before.get(path) ?? "", after: text }));
}

export interface Commit {
  id: string;
  message: string;
}

/** The worker's own commits, oldest first: those below a run's snapshots, and on other branches. */
export async function workerCommits(
  repo: string,
  run: { base: string; snapshots: readonly string[] },
): Promise<Commit[]> {
  const tips = [...run.snapshots.map((snapshot) => `${snapshot}^`), "--branches=worker/*"];
  const log = ["log", "-z", "--reverse", "--format=%H %B"];
  const entries = await gitList(repo, [...log, ...tips, "--not", run.base]);
  return entries.map((entry) => {
    const space = entry.indexOf(" ");
    return { id: entry.slice(0, space), message: entry.slice(space + 1) };
  });
}
