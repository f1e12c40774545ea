import { loadBench } from "../../lib/bench/bench.ts";
import { runCheck } from "../../lib/finalize/checks/run_check.ts";
import { scoreMilestone } from "../../lib/finalize/score_submission.ts";
import { snapshotDependencies } from "../../lib/finalize/copy/snapshot_dependencies.ts";
import { settingsFor } from "../../lib/run/plan/settings.ts";
import { chooseSandbox } from "../../lib/run/plan/bench_sandbox.ts";
import { patchedSubmission, referencePatches } from "../../lib/workspace/solutions.ts";
import { type Figure, medians, timed } from "./measure.ts";

export async function scoring(): Promise<Figure[]> {
  const bench = await loadBench();
  const task = bench.task("F1");
  using submission = await patchedSubmission(task, referencePatches(task));
  const scoring = { task, submission, sandbox: await chooseSandbox(bench, settingsFor(bench)) };
  const [snapshot] = submission.snapshots;
  const [ours, theirs] = await medians(5, [
    () => timed(() => scoreMilestone(scoring, 1)),
    () =>
      timed(async () => {
        const { dependencies } = await snapshotDependencies(scoring, snapshot);
        for (const check of [task.suite!, task.typecheck!, task.milestones[0].oracle]) {
          await runCheck(check, { ...scoring, snapshot, dependencies });
        }
      }),
  ]);
  return [{
    work: "scoring F1's reference",
    ours,
    baseline: "its checks one after another",
    theirs,
    goal: 0.7,
  }];
}
