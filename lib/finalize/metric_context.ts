import type { CheckSpec } from "../bench/task_schema.ts";
import type { MetricContext, ReportedTest, Variant, VariantFiles } from "../metrics/context.ts";
import { readWork } from "../metrics/work/work.ts";
import { capture } from "../sandbox/capture.ts";
import { writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { clearWay } from "../workspace/checkout.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { readReport, scoringWorkspace } from "./checks/run_check.ts";
import type { Scoring } from "./copy/scoring_copy.ts";
import { snapshotDependencies } from "./copy/snapshot_dependencies.ts";
import { referenceSubmission } from "./reference.ts";
import { testId, type TestResult } from "./results/test_identity.ts";
import { readResults } from "./results/test_report.ts";

import type { Scored } from "./score_submission.ts";

function withIds(tests: readonly TestResult[] | null | undefined): ReportedTest[] | null {
  return tests?.map((test) => ({ ...test, id: testId(test) })) ?? null;
}

function runnerOf(check: CheckSpec, workspace: Workspace, signal?: AbortSignal): Variant["run"] {
  const { work, sandbox, access } = workspace;
  let runs = 0;
  return async ({ env: variables, seconds = check.timeoutSeconds } = {}) => {
    runs += 1;
    // A run that writes no report must not be read from the one before it.
    const reportPath = `${workspace.env.REPORT}-${runs}`;
    const env = { ...workspace.env, ...variables, REPORT: reportPath };
    const launch = { argv: ["/bin/sh", "-c", check.command], cwd: work, env, sandbox, access };
    const { code, timedOut, stdout } = await capture(launch, { seconds, signal });
    return {
      green: code === 0 && !timedOut,
      stdout,
      async readTests(): Promise<ReportedTest[] | null> {
        const report = readReport(reportPath);
        return withIds(await readResults(check.format, { report, stdout, code, work }));
      },
    };
  };
}

async function openVariant(
  scoring: Scoring,
  check: CheckSpec,
  files: VariantFiles,
): Promise<Variant> {
  const snapshot = scoring.submission.snapshots.at(-1)!;
  const { dependencies } = await snapshotDependencies(scoring, snapshot);
  const root = tempFolder();
  const remove = (): void => root[Symbol.dispose]();
  try {
    const target = { ...scoring, snapshot, dependencies };
    const workspace = await scoringWorkspace(check, target, root.path);
    for (const [path, text] of files) {
      const cleared = clearWay(workspace.work, path);
      if (text !== null) writeText(cleared, text);
    }
    return { run: runnerOf(check, workspace, scoring.signal), [Symbol.dispose]: remove };
  } catch (error) {
    remove();
    throw error;
  }
}

/** Gives the metrics what they need of a submission that has been scored. */
export async function metricContext(
  scoring: Scoring,
  { scored, milestones, run }: Pick<MetricContext, "milestones" | "run"> & { scored: Scored[] },
): Promise<MetricContext> {
  const { task, submission, sandbox } = scoring;
  return {
    task,
    work: await readWork(submission),
    milestones,
    suiteTests: withIds(scored.at(-1)!.results.suite?.tests),
    run,
    sandboxed: sandbox.enforces,
    ownLoopback: sandbox.ownLoopback,
    async withReference(read) {
      using reference = await referenceSubmission(task);
      return reference && await read(await readWork(reference));
    },
    openVariant: (check, files) => openVariant(scoring, check, files),
  };
}
