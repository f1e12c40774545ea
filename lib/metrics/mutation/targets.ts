import { changesBetween, readPatch } from "../../system/git/diff.ts";
import { git } from "../../system/git/git.ts";
import { isRegularFile } from "../../system/git/tree.ts";

export interface Target {
  path: string;
  text: string;
  /** The changed lines, as first and last, counted from 1. */
  ranges: [number, number][];
}

/** Rising numbers, with those that follow each other joined. */
function asRanges(numbers: readonly number[]): Target["ranges"] {
  const ranges: Target["ranges"] = [];
  for (const number of numbers) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}

/** The lines added or altered in the `wanted` files. Moving a file or indenting alters none. */
export async function mutationTargets(
  { gitDir, base, snapshot }: { gitDir: string; base: string; snapshot: string },
  wanted: (path: string) => boolean,
): Promise<Target[]> {
  const diff = ["--literal-pathspecs", "diff", "-U0", "-M", "-w", "--text", base, snapshot];
  const changes = await changesBetween(gitDir, [base, snapshot], { renames: true });
  const targets: Target[] = [];
  for (const { path, oldPath, mode } of changes) {
    if (mode === null || !isRegularFile({ mode }) || !wanted(path)) continue;
    const patch = readPatch(await git(gitDir, [...diff, "--", oldPath, path]));
    const ranges = asRanges(patch.flatMap(({ added }) => added.map(({ number }) => number)));
    if (ranges.length === 0) continue;
    const text = await git(gitDir, ["cat-file", "blob", `${snapshot}:${path}`]);
    targets.push({ path, ranges, text });
  }
  return targets;
}
