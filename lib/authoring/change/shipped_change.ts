import { basename } from "@std/path";
import { isCode } from "../../languages/file_kinds.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import type { FileChange } from "../../system/git/diff.ts";
import { tryGit } from "../../system/git/git.ts";
import type { GitTree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";

export type Edit = Pick<FileChange, "path" | "lines">;

/** Tells tests by their paths alone, before any file is read. */
export function testMatcher(testFiles?: readonly string[]): (path: string) => boolean {
  return testFiles ? globMatcher(testFiles) : isNamedLikeTest;
}

/** The edits to code that is no test. */
export function sourceEdits(edits: readonly Edit[], isTest: (path: string) => boolean): Edit[] {
  return edits.filter(({ path }) => isCode(path) && !isTest(path));
}

export function linesOf(edits: readonly Edit[]): number {
  return edits.reduce((sum, { lines }) => sum + lines, 0);
}

/** A file's name, less its folder and its endings. */
export function stemOf(path: string): string {
  return basename(path).replace(/(?<=.)\..*/s, "");
}

/** For each of the texts, the files of the commit that hold it as a whole word. */
export async function mentionsOf(
  { gitDir, commit }: ShippedChange,
  texts: readonly string[],
): Promise<(text: string) => string[]> {
  const files = new Map<string, Set<string>>();
  const wanted = [...new Set(texts)].filter((text) => text && !text.includes("\n"));
  // git prints only the longest of the texts that match at one place.
  const overlaps = (text: string): boolean =>
    wanted.some((other) => other !== text && other.includes(text));
  const batches = [wanted.filter((text) => !overlaps(text)), wanted.filter(overlaps)];
  for (const batch of batches.filter(({ length }) => length > 0)) {
    const grep = ["grep", "-z", "-o", "-w", "-I", "-F", "-f", "-", commit];
    const { stdout } = await tryGit(gitDir, grep, { input: batch.join("\n") });
    for (const line of stdout.split("\n").filter(Boolean)) {
      const [path, text] = line.slice(`${commit}:`.length).split("\0");
      files.set(text, (files.get(text) ?? new Set<string>()).add(path));
    }
  }
  return (text) => [...files.get(text) ?? []];
}

/** A commit of the main line. A merge stands for all that it brought. */
export interface MadeCommit {
  id: string;
  /** Its first. Empty if it has none. */
  parent: string;
  isMerge: boolean;
  message: string;
  /** The committer's. */
  date: Date;
}

/** One or more commits of the user's, fetched into a repo of our own. Theirs is only read. */
export interface ShippedChange {
  gitDir: string;
  /** A URL, or the whole path of the repo's top folder. */
  source: string;
  /** The same, or a local clone of it. */
  nearest: string;
  base: string;
  /** The base with the change made. It is our own if commits in between were left out. */
  commit: string;
  /** Oldest first. */
  commits: MadeCommit[];
  /** Those of all its commits. */
  message: string;
  edits: FileChange[];
  /** Added or changed. */
  written: string[];
  deleted: string[];
  /** With the files in Git LFS in place of their pointers, if `lfs` is true. */
  trees: { base: GitTree; result: GitTree };
  lfs?: boolean;
  /** Of its last commit. */
  date: Date;
  /** What may keep its tests from passing here. */
  doubts: string[];
}
