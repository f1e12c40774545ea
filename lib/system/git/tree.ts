import { join } from "@std/path";
import { readTextIfAny, walk } from "../files.ts";
import { git, gitList, type GitOptions, onceACommit } from "./git.ts";

/** Files by their paths, wherever they are kept. */
export interface Tree {
  paths: readonly string[];
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
}

export interface TreeEntry {
  /** As git writes it, such as "100644". */
  mode: string;
  id: string;
  /** In bytes; 0 for a submodule. */
  size: number;
}

/** The files, links and submodules of one commit. */
export interface GitTree extends Tree {
  gitDir: string;
  commit: string;
  entries: ReadonlyMap<string, TreeEntry>;
}

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export function isRegularFile({ mode }: Pick<TreeEntry, "mode">): boolean {
  return mode.startsWith("100");
}

const listEntries = onceACommit(async (gitDir, commit): Promise<GitTree["entries"]> => {
  const lines = await gitList(gitDir, ["ls-tree", "-r", "-l", "-z", commit]);
  return new Map(lines.map((line) => {
    const tab = line.indexOf("\t");
    const [mode, , id, size] = line.slice(0, tab).split(/ +/);
    return [line.slice(tab + 1), { mode, id, size: Number(size) || 0 }];
  }));
});

export async function readFileAt(
  { gitDir, commit }: Pick<GitTree, "gitDir" | "commit">,
  path: string,
  options?: GitOptions,
): Promise<string> {
  const text = await git(gitDir, ["cat-file", "blob", `${commit}:${path}`], options);
  // `git` drops the last line feed, which would leave half of a CRLF.
  return text.replace(/^\uFEFF/, "").replace(/\r$/, "\r\n");
}

function withEntries(at: Pick<GitTree, "gitDir" | "commit">, entries: GitTree["entries"]): GitTree {
  const read = async (path: string): Promise<string> =>
    entries.has(path) ? await readFileAt(at, path) : "";
  return { ...at, entries, paths: [...entries.keys()], read };
}

export async function treeAt(gitDir: string, commit: string): Promise<GitTree> {
  return withEntries({ gitDir, commit }, await listEntries(gitDir, commit));
}

export function filterTree(
  tree: GitTree,
  keeps: (path: string, entry: TreeEntry) => boolean,
): GitTree {
  return withEntries(tree, new Map([...tree.entries].filter((pair) => keeps(...pair))));
}

/** The exact text of each of these objects, read with one process. */
export async function readBlobs(
  gitDir: string,
  ids: readonly string[],
  options?: GitOptions,
): Promise<string[]> {
  if (ids.length === 0) return [];
  // git prints this line before each file, and no file can hold it.
  const marker = crypto.randomUUID();
  const input = ids.map((id) => `${id}\n`).join("");
  const output = await git(gitDir, ["cat-file", `--batch=${marker}`], { ...options, input });
  return `\n${output}`.split(`\n${marker}\n`).slice(1);
}

/** The exact text of those of `paths` that the tree has. */
export async function readFiles(
  { gitDir, entries }: GitTree,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const present = paths.filter((path) => entries.has(path));
  const texts = await readBlobs(gitDir, present.map((path) => entries.get(path)!.id));
  return new Map(present.map((path, index) => [path, texts[index]]));
}

type Listed = Pick<GitTree, "entries">;

export function isSameIn(path: string, ...trees: [Listed, Listed]): boolean {
  const [one, other] = trees.map(({ entries }) => entries.get(path));
  return one?.id === other?.id && one?.mode === other?.mode;
}

/** The paths that were added, changed or deleted, sorted. */
export function changedPaths(before: Listed, after: Listed): string[] {
  const paths = new Set([...before.entries.keys(), ...after.entries.keys()]);
  return [...paths].filter((path) => !isSameIn(path, before, after)).sort();
}

/** An entry as `git update-index --index-info` takes it. */
export function indexInfo([path, { mode, id }]: [string, TreeEntry]): string {
  return `${mode} ${id}\t${path}`;
}

/** Empty with no folder. */
export function folderTree(folder?: string): Tree {
  if (!folder) return { paths: [], read: () => Promise.resolve("") };
  const read = (path: string): Promise<string> =>
    Promise.resolve((readTextIfAny(join(folder, path)) ?? "").replace(/^\uFEFF/, ""));
  return { paths: walk(folder), read };
}
