import { git, gitList } from "../../system/git.ts";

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
  return [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)]
    .map((
      [, first, count = "1"],
    ): [number, number] => [Number(first), Number(first) + Number(count) - 1])
    .filter(([first, last]) => last >= first);
}

/** The lines that a change added or altered in the `wanted` files. Moving a file or indenting a line alters none. */
export async function mutationTargets(
  change: Change,
  wanted: (path: string) => boolean,
): Promise<Target[]> {
  const { gitDir, base, snapshot } = change;
  const fields = await gitList(gitDir, [
    "diff",
    "--raw",
    "-z",
    "-M",
    "--diff-filter=AMR",
    base,
    snapshot,
  ]);
  const targets: Target[] = [];
  while (fields.length > 0) {
    const [, mode, , , status] = fields.shift()!.split(" ");
    const paths = fields.splice(0, status.startsWith("R") ? 2 : 1);
    const path = paths.at(-1)!;
    if (!mode.startsWith("100") || !wanted(path)) continue;
    const diff = await git(gitDir, [
      "--literal-pathspecs",
      "diff",
      "-U0",
      "-M",
      "-w",
      "--text",
      base,
      snapshot,
      "--",
      ...paths,
    ]);
    const ranges = addedRanges(diff);
    if (ranges.length > 0) {
      targets.push({
        path,
        ranges,
        text: await git(gitDir, ["cat-file", "blob", `${snapshot}:${path}`]),
      });
    }
  }
  return targets;
}
