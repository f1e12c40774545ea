import type { Config } from "../bench/config.ts";
import type { Task } from "../bench/task.ts";
import type { CheckSpec } from "../bench/task_schema.ts";
import type { TurnRecord } from "../store/ledger.ts";
import type { MilestoneScore, Score } from "../store/score.ts";
import type { StoredRun } from "../store/stored_run.ts";
import type { Environment } from "../system/environment.ts";
import type { Work } from "./work/work.ts";

/** All that a metric may use. finalize/ makes it. */
export interface MetricContext {
  task: Task;
  /** What is measured: the worker's result, or a solution that `task check` scores. */
  work: Work;
  /** The results of the checks. A plain task has one milestone. */
  milestones: readonly MilestoneScore[];
  /** The suite's tests on the final work. Null if it named none. */
  suiteTests: readonly ReportedTest[] | null;
  /** Null for a solution. */
  run: MeasuredRun | null;
  /** Whether a tool that reads the worker's code can be put in a sandbox. */
  sandboxed: boolean;
  /** Whether checks that run at once each have their own ports. */
  ownLoopback: boolean;
  /** Calls `read` with the reference solution. Null if the task has none that applies. */
  withReference<T>(read: (reference: Work) => Promise<T>): Promise<T | null>;
  /** A throwaway copy of the final work with `files` replaced, to run `check` in. */
  openVariant(check: CheckSpec, files: VariantFiles): Promise<Variant>;
}

export interface MeasuredRun {
  stored: StoredRun;
  turns: readonly TurnRecord[];
  /** As the bench has it today. Null if the bench no longer has it. */
  config: Config | null;
  /** The snapshot taken right after the task's `interrupt`, if the run got that far. */
  killedAt: string | null;
  /** The score that an earlier `finalize` stored. */
  earlierScore: Score | null;
}

/** Path to new text. Null deletes the file. */
export type VariantFiles = ReadonlyMap<string, string | null>;

/** Hold it with `using`, which deletes the copy. */
export interface Variant extends Disposable {
  /** Runs the check in the sandbox. The time limit defaults to the check's own. */
  run(options?: { env?: Environment; seconds?: number }): Promise<VariantResult>;
}

export interface VariantResult {
  /** It exited with 0 in time. */
  green: boolean;
  stdout: string;
  /** Null if no report came, or the check's format has none. */
  tests: ReportedTest[] | null;
}

export interface ReportedTest {
  /** The same in every run of the test. */
  id: string;
  name: string;
  outcome: string;
}
