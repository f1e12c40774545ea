import { git, gitList } from "../../system/git/git.ts";

export interface Target {
  path: string;
  text: string;
  /** The changed lines, as first and last, counted from 1. */
  ranges: [number, number][];
}

export interface Change {
  gitDir: string;
  base: string;
  snapshot: string;
}

function addedRanges(diff: string): [number, number][] {
  const ranges: [number, number][] = [];
  for (const [, start, length = "1"] of diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)) {
    const first = Number(start);
    const count = Number(length);
    if (count > 0) ranges.push([first, first + count - 1]);
  }
  return ranges;
}

/** The lines added or altered in the `wanted` files. Moving a file or indenting alters none. */
export async function mutationTargets(
  { gitDir, base, snapshot }: Change,
  wanted: (path: string) => boolean,
): Promise<Target[]> {
  const listFiles = ["diff", "--raw", "-z", "-M", "--diff-filter=AMR", base, snapshot];
  const listLines = ["--literal-pathspecs", "diff", "-U0", "-M", "-w", "--text", base, snapshot];
  // For each file: its modes, ids and status, then its path, or both paths of a rename.
  const fields = await gitList(gitDir, listFiles);
  const targets: Target[] = [];
  while (fields.length > 0) {
    const [, mode, , , status] = fields.shift()!.split(" ");
    const paths = fields.splice(0, status.startsWith("R") ? 2 : 1);
    const path = paths.at(-1)!;
    const isRegularFile = mode.startsWith("100");
    if (!isRegularFile || !wanted(path)) continue;
    const ranges = addedRanges(await git(gitDir, [...listLines, "--", ...paths]));
    if (ranges.length === 0) continue;
    const text = await git(gitDir, ["cat-file", "blob", `${snapshot}:${path}`]);
    targets.push({ path, ranges, text });
  }
  return targets;
}
