// Makes one change out of several commits, without the others that lie between them.

import { join } from "@std/path";
import { isCode } from "../../languages/file_kinds.ts";
import { changesBetween } from "../../system/git/diff.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { commitIndex, takeIntoIndex } from "../../system/git/repo.ts";
import { tempFolder } from "../../system/places.ts";
import { listed } from "../../system/wording.ts";
import { Refusal } from "../refusal.ts";
import { sharesWork, type Step, stepOf } from "./related_commits.ts";
import type { MadeCommit } from "./shipped_change.ts";

/** Applies the commits to the parent of the first, or gives the source files in which that fails. */
async function replay(
  gitDir: string,
  { commits, isTest }: { commits: readonly MadeCommit[]; isTest: (path: string) => boolean },
): Promise<{ joined: string } | { clashes: string[] }> {
  using scratch = tempFolder();
  const patch = join(scratch.path, "patch");
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  const base = commits[0].parent;
  await git(gitDir, ["read-tree", base], { env });
  for (const { id, parent } of commits) {
    const clashes = [];
    // One file at a time, since git applies nothing of a patch that names a missing file.
    for (const { path } of await changesBetween(gitDir, [parent, id])) {
      const diff = ["diff-tree", "-p", "--binary", "--full-index", `--output=${patch}`, parent, id];
      await git(gitDir, [...diff, "--", `:(literal)${path}`]);
      const apply = ["apply", "--cached", "--3way", "--whitespace=nowarn", patch];
      if ((await tryGit(gitDir, apply, { env })).code === 0) continue;
      if (isCode(path) && !isTest(path)) clashes.push(path);
      // Everybody adds to the same end of a changelog or a test file, so that is taken whole.
      // Another's tests then fail on the reference, and decide nothing.
      await takeIntoIndex(gitDir, { from: id, paths: [path] }, env);
    }
    if (clashes.length > 0) return { clashes };
  }
  return { joined: await commitIndex(gitDir, { parents: [base], message: "Feature" }, env) };
}

/** The first and the last, and all that share work with them or with each other. */
function relatedAmong(steps: readonly Step[]): Set<string> {
  const related = new Set([steps[0], steps.at(-1)!]);
  for (const member of related) {
    for (const step of steps) if (sharesWork(step, member)) related.add(step);
  }
  return new Set([...related].map(({ id }) => id));
}

/**
 * `span` is the main line from the first commit to the last. Without `only`, the related ones are
 * found, and another is taken in if they cannot be applied without it.
 */
export async function joinCommits(
  gitDir: string,
  span: readonly MadeCommit[],
  { only, isTest }: { only?: readonly string[]; isTest: (path: string) => boolean },
): Promise<{ commits: MadeCommit[]; joined: string }> {
  const steps = [];
  for (const { id, parent } of only ? [] : span) {
    const edits = await changesBetween(gitDir, [parent, id]);
    steps.push(stepOf({ id, author: "", subject: "" }, { edits, isTest }));
  }
  const chosen = only ? new Set(only) : relatedAmong(steps);
  while (true) {
    const commits = span.filter(({ id }) => chosen.has(id));
    if (commits.length === span.length) return { commits, joined: span.at(-1)!.id };
    const result = await replay(gitDir, { commits, isTest });
    if ("joined" in result) return { commits, ...result };
    const needed = steps.filter(({ id, source }) =>
      !chosen.has(id) && source.some(({ path }) => result.clashes.includes(path))
    );
    if (needed.length === 0) {
      throw new Refusal(
        "entangled",
        `the commits cannot be parted from others between them, in ${listed(result.clashes)}.`,
      );
    }
    for (const { id } of needed) chosen.add(id);
  }
}
