import type { Task } from "../../bench/task.ts";
import type { CheckSpec } from "../../bench/task_schema.ts";
import { type CheckResult, runCheck } from "../../finalize/checks/run_check.ts";
import { snapshotDependencies } from "../../finalize/copy/snapshot_dependencies.ts";
import type { TestResult } from "../../finalize/results/test_identity.ts";
import { git, gitList } from "../../system/git.ts";
import type { BenchSandbox } from "../../workspace/bench_sandbox.ts";
import { patchedSubmission, referencePatches } from "../../workspace/solutions.ts";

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

export interface Lab extends Disposable {
  check(experiment: Experiment): Promise<CheckResult>;
  /** The tests that reported. */
  run(experiment: Experiment): Promise<TestResult[]>;
}

/** The mode and the id that take a path out of git's index. */
const NO_FILE = `0 ${"0".repeat(40)}`;

/** The commit `onto`, with `paths` as they are in `from`. */
async function mixedCommit(
  gitDir: string,
  { onto, from, paths }: { onto: string; from: string; paths: readonly string[] },
): Promise<string> {
  const wanted = new Set(paths);
  const entries = await gitList(gitDir, ["ls-tree", "-r", "-z", from]);
  const lines = [
    ...paths.map((path) => `${NO_FILE}\t${path}`),
    ...entries.filter((entry) => wanted.has(entry.slice(entry.indexOf("\t") + 1))),
  ];
  await git(gitDir, ["read-tree", onto]);
  await git(gitDir, ["update-index", "-z", "--index-info"], { input: `${lines.join("\0")}\0` });
  const tree = await git(gitDir, ["write-tree"]);
  return await git(gitDir, ["commit-tree", tree, "-p", onto, "-m", "Experiment"]);
}

/** Runs a task's oracle as scoring does, on any mix of its base and its reference. */
export async function openLab(
  task: Task,
  options: { sandbox: BenchSandbox; signal?: AbortSignal },
): Promise<Lab> {
  const submission = await patchedSubmission(task, referencePatches(task));
  const scoring = { task, submission, sandbox: options.sandbox, signal: options.signal };
  const { base, snapshots: [reference], gitDir } = submission;
  const [{ oracle }] = task.milestones;

  async function check(experiment: Experiment): Promise<CheckResult> {
    const { side, swap = [], ownTests } = experiment;
    const { command = oracle.command, format = oracle.format } = experiment;
    const [onto, from] = side === "base" ? [base, reference] : [reference, base];
    const snapshot = swap.length > 0
      ? await mixedCommit(gitDir, { onto, from, paths: swap })
      : onto;
    const { dependencies } = await snapshotDependencies(scoring, snapshot);
    const plain: CheckSpec = { command, format, timeoutSeconds: oracle.timeoutSeconds };
    const spec = ownTests ? plain : { ...oracle, ...plain };
    return await runCheck(spec, { ...scoring, snapshot, dependencies });
  }

  async function run(experiment: Experiment): Promise<TestResult[]> {
    return testsOf(await check(experiment), experiment.format ?? oracle.format);
  }
  return { check, run, [Symbol.dispose]: submission[Symbol.dispose] };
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
