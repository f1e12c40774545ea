// What a commit holds. A commit never changes, so git is asked about each only once.
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { dirname, join } from "@std/path";
import { draftPath, makeFolder, remove } from "../files.ts";
import { COMMIT_DATE, COMMITTER, git, gitList } from "./git.ts";

/** Enough for the bases and snapshots of the runs that are at work together. */
const COMMITS_REMEMBERED = 16;

export function isCommitId(name: string): boolean {
  return /^[0-9a-f]{40}$/.test(name);
}

/** One kind of answer about the commits that were last asked about, in whichever repo. */
class CommitCache<T> {
  #answers = new Map<string, T>();

  set(commit: string, answer: T): void {
    this.#answers.delete(commit);
    this.#answers.set(commit, answer);
    const [oldest] = this.#answers.keys();
    if (this.#answers.size > COMMITS_REMEMBERED) this.#answers.delete(oldest);
  }

  async get(commit: string, ask: () => Promise<T>): Promise<T> {
    // A branch's name may stand for another commit next time.
    if (!isCommitId(commit)) return await ask();
    const answer = this.#answers.get(commit) ?? await ask();
    this.set(commit, answer);
    return answer;
  }
}

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export interface TreeEntry {
  /** As git writes it, such as "100644". */
  mode: string;
  id: string;
  /** In bytes; 0 for a submodule. */
  size: number;
}

/** By path. */
export type TreeEntries = ReadonlyMap<string, TreeEntry>;

const listings = new CommitCache<TreeEntries>();
const texts = new CommitCache<string>();
const indexes = new CommitCache<Uint8Array>();

function parseEntry(line: string): [string, TreeEntry] {
  const tab = line.indexOf("\t");
  const [mode, , id, size] = line.slice(0, tab).split(/ +/);
  return [line.slice(tab + 1), { mode, id, size: Number(size) || 0 }];
}

/** The files, links and submodules of a commit. */
export function entriesOf(repo: string, commit: string): Promise<TreeEntries> {
  return listings.get(commit, async () => {
    const lines = await gitList(repo, ["ls-tree", "-r", "-l", "-z", commit]);
    return new Map(lines.map(parseEntry));
  });
}

/** An entry as `git update-index --index-info` takes it. */
export function indexInfo([path, { mode, id }]: [string, TreeEntry]): string {
  return `${mode} ${id}\t${path}`;
}

/** The paths that were added, changed or deleted, sorted. */
export function differingPaths(before: TreeEntries, after: TreeEntries): string[] {
  const differs = (path: string): boolean => {
    const [old, current] = [before.get(path), after.get(path)];
    return old?.id !== current?.id || old?.mode !== current?.mode;
  };
  return [...new Set([...before.keys(), ...after.keys()])].filter(differs).sort();
}

export interface CommitDetails {
  parents: string[];
  message: string;
}

export async function readCommit(repo: string, commit: string): Promise<CommitDetails> {
  const text = await texts.get(commit, () => git(repo, ["cat-file", "commit", commit]));
  const [header, ...paragraphs] = text.split("\n\n");
  return {
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, id]) => id),
    message: paragraphs.join("\n\n"),
  };
}

/** Writes the object that `git commit-tree -m` would, with no process. Returns its id. */
export function writeCommit(gitDir: string, commit: CommitDetails & { tree: string }): string {
  const signature = `${COMMITTER.name} <${COMMITTER.email}> ${
    Date.parse(COMMIT_DATE) / 1000
  } +0000`;
  const text = [
    `tree ${commit.tree}`,
    ...commit.parents.map((parent) => `parent ${parent}`),
    `author ${signature}`,
    `committer ${signature}`,
    "",
    commit.message,
  ].join("\n");
  const encoder = new TextEncoder();
  const body = `${text}\n`;
  const object = encoder.encode(`commit ${encoder.encode(body).length}\0${body}`);
  const id = createHash("sha1").update(object).digest("hex");
  const path = join(gitDir, "objects", id.slice(0, 2), id.slice(2));
  const draft = draftPath(join(gitDir, "commit"));
  Deno.writeFileSync(draft, deflateSync(object));
  makeFolder(dirname(path));
  Deno.renameSync(draft, path);
  texts.set(id, text);
  return id;
}

/** Makes a repo's index that of a commit, as `git read-tree` does. No file is checked out. */
export async function resetIndex(gitDir: string, commit: string): Promise<void> {
  const path = join(gitDir, "index");
  const index = await indexes.get(commit, async () => {
    await git(gitDir, ["read-tree", commit]);
    return Deno.readFileSync(path);
  });
  // Some file systems flush a file that is cut short and written again, so a new one is made.
  remove(path);
  Deno.writeFileSync(path, index);
}
