import type { CheckSpec } from "../bench/task_schema.ts";
import type {
  MetricContext,
  ReportedTest,
  Variant,
  VariantFiles,
  VariantResult,
} from "../metrics/context.ts";
import { readWork } from "../metrics/work/work.ts";
import { clearWay, writeText } from "../system/files.ts";
import { openCopy } from "./checks/run_check.ts";
import type { Scoring } from "./copy/scoring_copy.ts";
import { snapshotDependencies } from "./copy/snapshot_dependencies.ts";
import { referenceSubmission } from "./reference.ts";
import { testId, type TestResult } from "../languages/results/test_identity.ts";
import type { Scored } from "./score_submission.ts";

function withIds(tests: readonly TestResult[] | null | undefined): ReportedTest[] | null {
  return tests?.map((test) => ({ ...test, id: testId(test) })) ?? null;
}

async function openVariant(
  scoring: Scoring,
  check: CheckSpec,
  files: VariantFiles,
): Promise<Variant> {
  const snapshot = scoring.submission.snapshots.at(-1)!;
  const { dependencies } = await snapshotDependencies(scoring, snapshot);
  const copy = await openCopy(check, { ...scoring, snapshot, dependencies });
  try {
    for (const [path, text] of files) {
      const cleared = clearWay(copy.work, path);
      if (text !== null) writeText(cleared, text);
    }
  } catch (error) {
    copy[Symbol.dispose]();
    throw error;
  }
  return {
    async run({ env, seconds = check.timeoutSeconds } = {}): Promise<VariantResult> {
      const { result, stdout } = await copy.run({ ...check, timeoutSeconds: seconds }, env);
      const green = result.code === 0 && !result.timedOut;
      return { green, stdout, tests: withIds(result.tests) };
    },
    [Symbol.dispose]: copy[Symbol.dispose],
  };
}

/** Gives the metrics what they need of a submission that has been scored. */
export async function metricContext(
  scoring: Scoring,
  { scored, milestones, run }: Pick<MetricContext, "milestones" | "run"> & { scored: Scored[] },
): Promise<MetricContext> {
  const { task, submission, sandbox } = scoring;
  return {
    task,
    work: await readWork(submission, task),
    milestones,
    suiteTests: withIds(scored.at(-1)!.results.suite?.tests),
    run,
    sandboxed: sandbox.enforces,
    ownLoopback: sandbox.ownLoopback,
    async withReference(read) {
      using reference = await referenceSubmission(task);
      return reference && await read(await readWork(reference, task));
    },
    openVariant: (check, files) => openVariant(scoring, check, files),
  };
}
