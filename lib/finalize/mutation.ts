import type { CheckSpec } from "../bench/task_schema.ts";
import { capture } from "../sandbox/capture.ts";
import { writeText } from "../system/files.ts";
import type { Environment } from "../system/environment.ts";
import { clearWay } from "../workspace/checkout.ts";
import { scoringWorkspace } from "./checks/run_check.ts";
import type { Scoring } from "./copy/scoring_copy.ts";
import { snapshotDependencies } from "./copy/snapshot_dependencies.ts";

export interface MutatedCopy {
  suite: CheckSpec;
  /** The folder to make the copy in. */
  root: string;
  files: readonly { name: string; content: string }[];
}

/** Makes a scoring copy of the final snapshot with `files` replaced. The result runs its suite, and says if it is green. */
export async function mutatedSuite(
  scoring: Scoring,
  { suite, root, files }: MutatedCopy,
): Promise<(variables: Environment, seconds: number) => Promise<boolean>> {
  const snapshot = scoring.submission.snapshots.at(-1)!;
  const { dependencies } = await snapshotDependencies(scoring, snapshot);
  const { work, env, access } = await scoringWorkspace(suite, {
    ...scoring,
    snapshot,
    dependencies,
  }, root);
  for (const { name, content } of files) writeText(clearWay(work, name), content);
  return async (variables, seconds) => {
    const launch = {
      argv: ["/bin/sh", "-c", suite.command],
      cwd: work,
      env: { ...env, ...variables },
      access,
    };
    const { code, timedOut } = await capture(launch, { seconds, signal: scoring.signal });
    return code === 0 && !timedOut;
  };
}
