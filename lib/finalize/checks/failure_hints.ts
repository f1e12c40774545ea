import { moduleName, refersTo } from "../../languages/test_files.ts";
import { git } from "../../system/git/git.ts";
import { REDACTED } from "../../system/secrets.ts";
import type { Submission } from "../../workspace/solutions.ts";
import { type ScoredSnapshot, undoneSteering } from "../copy/overwrites.ts";
import { addedCode, changedMentions, type Scoring } from "../copy/scoring_copy.ts";
import { missingProgram } from "./run_check.ts";

const MOST_NAMED = 10;

/**
 * Ignored files that the worker's new code refers to. Build output and notes are not among them.
 */
async function ignoredSource({ submission, snapshot }: ScoredSnapshot): Promise<string[]> {
  const { ignored = [] } = submission;
  if (ignored.length === 0) return [];
  const lines = await addedCode({ submission, snapshot });
  const isNamed = (path: string): boolean => lines.some((line) => refersTo(moduleName(path), line));
  return ignored.filter(isNamed).slice(0, MOST_NAMED);
}

async function unscoredBranches({ gitDir, snapshots }: Submission): Promise<string[]> {
  const listed = await git(gitDir, [
    "for-each-ref",
    "--format=%(refname:lstrip=3)",
    `--no-merged=${snapshots.at(-1)}`,
    "refs/heads/worker",
  ]);
  return listed.split("\n").filter(Boolean);
}

/** Ways in which the checks may have failed good work, as flags. */
export async function hintsAtFailure(
  { task, submission }: Scoring,
  { snapshot, logs }: { snapshot: string; logs: readonly string[] },
): Promise<string[]> {
  const work = { task, submission, snapshot };
  const { typecheck, milestones } = task;
  const specs = [...milestones.map(({ oracle }) => oracle), ...typecheck ? [typecheck] : []];
  const missing = logs.flatMap((log) => missingProgram(log) ?? []);
  const found = {
    "the checks ran without the worker's changes to": await undoneSteering(specs, work),
    "the checks ran without files that .gitignore matches:": await ignoredSource(work),
    "a credential was taken out before the checks ran on": await changedMentions(REDACTED, work),
    "the worker left commits that were not scored on the branch": await unscoredBranches(
      submission,
    ),
    "a check found no program named": missing.filter((name) => !name.includes("/")),
  };
  return Object.entries(found).filter(([, names]) => names.length > 0)
    .map(([hint, names]) => `${hint} ${[...new Set(names)].join(", ")}`);
}
