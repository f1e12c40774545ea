import { isCode } from "../../languages/file_kinds.ts";
import { gitList, type GitOptions } from "../../system/git/git.ts";

export interface Edit {
  path: string;
  /** Added and removed. Zero for a binary file. */
  lines: number;
}

export async function editsBetween(
  repo: string,
  { base, commit }: { base: string; commit: string },
  options?: GitOptions,
): Promise<Edit[]> {
  const args = ["diff-tree", "-r", "-z", "--numstat", "--no-renames", base, commit];
  return (await gitList(repo, args, options)).map((entry) => {
    const [added, removed, ...path] = entry.split("\t");
    return { path: path.join("\t"), lines: Number(added) + Number(removed) || 0 };
  });
}

/** The edits to code that is no test. */
export function sourceEdits(edits: readonly Edit[], isTest: (path: string) => boolean): Edit[] {
  return edits.filter(({ path }) => isCode(path) && !isTest(path));
}

export function linesOf(edits: readonly Edit[]): number {
  return edits.reduce((sum, { lines }) => sum + lines, 0);
}
