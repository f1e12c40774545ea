import type { Task } from "../../bench/task.ts";
import type { CheckSpec } from "../../bench/task_schema.ts";
import { type CheckCopy, type CheckResult, openCopy } from "../../finalize/checks/run_check.ts";
import { snapshotDependencies } from "../../finalize/copy/snapshot_dependencies.ts";
import type { TestResult } from "../../languages/results/test_identity.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { mixedCommit } from "../../system/git/repo.ts";
import { patchedSubmission, referencePatches, type Submission } from "../../workspace/solutions.ts";

export type Side = "base" | "reference";

/** One run of the tests on a mix of the two sides of a change. */
export interface Experiment {
  side: Side;
  /** These files are as the other side has them, or absent if it has none. */
  swap?: readonly string[];
  /** Runs the tests that the copy holds, with no hidden tests laid over it. */
  ownTests?: boolean;
  command?: string;
  format?: CheckSpec["format"];
}

export interface TimedResult extends CheckResult {
  seconds: number;
}

interface LabOptions {
  sandbox: BenchSandbox;
  signal?: AbortSignal;
}

/** Runs a task's oracle as scoring does, on any mix of its base and its reference. */
export class Lab implements Disposable {
  /** May be replaced by a task with the same base and reference. */
  task: Task;

  readonly #submission: Submission & Disposable;
  readonly #options: LabOptions;
  /** The copy in which the hidden tests last ran on each side. */
  readonly #lastCopies = new Map<Side, CheckCopy>();

  private constructor(task: Task, submission: Submission & Disposable, options: LabOptions) {
    this.task = task;
    this.#submission = submission;
    this.#options = options;
  }

  static async open(task: Task, { sandbox, signal }: LabOptions): Promise<Lab> {
    const submission = await patchedSubmission(task, referencePatches(task));
    return new Lab(task, submission, { sandbox, signal });
  }

  /** Runs in a fresh copy. */
  async check(experiment: Experiment): Promise<TimedResult> {
    const { side, swap, ownTests } = experiment;
    const check = this.#checkFor(experiment);
    const copy = await this.#openCopy(experiment);
    const isKept = !swap && !ownTests;
    await using _unwanted = isKept ? this.#lastCopies.get(side) : copy;
    if (isKept) this.#lastCopies.set(side, copy);
    const startedAt = Date.now();
    const { result } = await copy.run(check);
    return { ...result, seconds: Math.ceil((Date.now() - startedAt) / 1000) };
  }

  /** The tests that reported. */
  async run(experiment: Experiment): Promise<TestResult[]> {
    return testsOf(await this.check(experiment), this.#checkFor(experiment).format);
  }

  /** Runs where the hidden tests last ran on this side, so that nothing is built again. */
  async rerun(experiment: Pick<Experiment, "side" | "command">): Promise<TestResult[]> {
    const check = this.#checkFor(experiment);
    const { result } = await this.#lastCopies.get(experiment.side)!.run(check);
    return testsOf(result, check.format);
  }

  [Symbol.dispose](): void {
    for (const copy of this.#lastCopies.values()) copy[Symbol.dispose]();
    this.#submission[Symbol.dispose]();
  }

  #checkFor(experiment: Experiment): CheckSpec {
    const [{ oracle }] = this.task.milestones;
    const { command = oracle.command, format = oracle.format } = experiment;
    return { command, format, timeoutSeconds: oracle.timeoutSeconds };
  }

  async #openCopy(experiment: Experiment): Promise<CheckCopy> {
    const { side, swap = [], ownTests } = experiment;
    const { base, snapshots: [reference], gitDir } = this.#submission;
    const [onto, from] = side === "base" ? [base, reference] : [reference, base];
    const snapshot = swap.length > 0
      ? await mixedCommit(gitDir, { onto, from, paths: swap })
      : onto;
    const scoring = { task: this.task, submission: this.#submission, ...this.#options };
    const { dependencies } = await snapshotDependencies(scoring, snapshot);
    const [{ oracle }] = this.task.milestones;
    const check = this.#checkFor(experiment);
    const spec = ownTests ? check : { ...oracle, ...check };
    return await openCopy(spec, { ...scoring, snapshot, dependencies });
  }
}

/** A check's tests. One that gives only an exit code counts as a single test. */
export function testsOf(
  result: { tests: TestResult[] | null; code: number; reported: boolean },
  format: CheckSpec["format"],
): TestResult[] {
  if (format !== "exit") return result.tests ?? [];
  const outcome = result.reported && result.code === 0 ? "passed" : "failed";
  return [{ group: "", name: "The hidden tests pass", outcome }];
}
