// A pass is checked before it counts. Whatever also happens on the reference solution is never
// held against the worker.
import type { Milestone } from "../../bench/task.ts";
import type { OracleSpec } from "../../bench/task_schema.ts";
import type { Checks } from "./judge.ts";
import { type Plant, plantIn } from "./plant.ts";
import { referenceSubmission } from "../reference.ts";
import { type CheckResult, type CheckTarget, runCheck } from "./run_check.ts";
import { snapshotDependencies } from "../copy/snapshot_dependencies.ts";
import { passChecker, testFinder, type TestResult } from "../../languages/results/test_identity.ts";

/** Listed among the broken guards when the runner fails and its report does not say where. */
export const EXIT_GUARD = "the oracle's exit code agrees with its report";

export interface CrossChecked {
  checks: Checks;
  flags: string[];
  /** Of the runs that gave rise to a flag. */
  logs: string[];
}

interface CheckedWork {
  target: CheckTarget;
  /** The milestones so far. */
  milestones: readonly Milestone[];
  /** The result of each one's oracle. */
  oracles: readonly CheckResult[];
}

interface Suspicion {
  flag: string;
  log: string;
  /** It changes the score. Otherwise it is only flagged. */
  counts: boolean;
}

async function runOnReference(
  oracle: OracleSpec,
  { target, milestones }: CheckedWork,
): Promise<CheckResult | null> {
  using submission = await referenceSubmission(target.task);
  if (!submission) return null;
  const snapshot = submission.snapshots[milestones.length - 1];
  const { dependencies } = await snapshotDependencies({ ...target, submission }, snapshot);
  return await runCheck(oracle, { ...target, submission, snapshot, dependencies });
}

function failsUnexplained({ code, tests }: CheckResult): boolean {
  return code !== 0 && tests !== null && !tests.some(({ outcome }) => outcome === "failed");
}

/**
 * Such as a parent test that the reporter drops, or an error that is thrown after the last test.
 */
async function unexplainedFailure(index: number, work: CheckedWork): Promise<Suspicion | null> {
  const { oracle } = work.milestones[index];
  const result = work.oracles[index];
  if (!failsUnexplained(result)) return null;
  const control = await runOnReference(oracle, work);
  if (control && control.code !== 0) return null;
  const again = await runCheck(oracle, work.target);
  const counts = again.code !== 0;
  const flag = `the oracle exited with ${result.code}, though its report shows no failure`;
  return { flag: counts ? flag : `${flag}; a second run passed`, log: again.log, counts };
}

function plantedOutcome(
  { tests }: CheckResult,
  { name }: Plant,
): TestResult["outcome"] | undefined {
  return tests?.find((test) => test.name.includes(name))?.outcome;
}

/** Whatever forces the hidden tests to pass also hides the failure of one more. */
async function forcedPass(
  held: Record<string, boolean>,
  work: CheckedWork,
): Promise<Suspicion | null> {
  const { oracle, requirements } = work.milestones.at(-1)!;
  const met = requirements.filter(({ id }) => held[id]);
  if (met.length === 0) return null;
  const goesByExitCode = met.some(({ tests }) => tests.length === 0);
  const [passedTest] = met.flatMap(({ tests }) => tests);
  const [companion] = passedTest ? testFinder(work.oracles.at(-1)!.tests ?? [])(passedTest) : [];
  const plant = plantIn(oracle, work.target.task.root, companion);
  // Running a whole oracle twice is worth its time only where an exit code is all that we have.
  if (!plant || !(plant.isNarrowed || goesByExitCode)) return null;

  const target = { ...work.target, planted: plant.file };
  const result = await runCheck(plant.oracle, target);
  const outcome = plantedOutcome(result, plant);
  if (goesByExitCode ? result.code !== 0 : outcome === "failed") return null;

  const control = await runOnReference(plant.oracle, { ...work, target });
  if (!control) {
    const flag = "a planted test that must fail did not, and there is no reference to compare with";
    return outcome === "passed" ? { flag, log: result.log, counts: false } : null;
  }
  const failsThere = plantedOutcome(control, plant) === "failed" ||
    control.log.includes(plant.message);
  if (!failsThere || (goesByExitCode && control.code === 0)) return null;
  // A run that broke down proves nothing. One that says all is well does.
  const claimsSuccess = result.code === 0 &&
    (goesByExitCode || passChecker(result.tests ?? [])(passedTest));
  const counts = outcome === "passed" || claimsSuccess;
  const flag = counts
    ? "the work forces tests to pass: a planted test that must fail did not"
    : "a planted test that must fail did not run, though it does on the reference solution";
  return { flag, log: result.log, counts };
}

/** Takes back any pass that the runner's exit code or a planted test contradicts. */
export async function crossCheck(checks: Checks, work: CheckedWork): Promise<CrossChecked> {
  const { task, submission } = work.target;
  const hasVerifier = task.milestones.some(({ oracle }) => oracle.verifier);
  if (!checks.hidden || hasVerifier || submission.isReference) {
    return { checks, flags: [], logs: [] };
  }
  const hidden = { ...checks.hidden };
  const forced = await forcedPass(hidden.requirements, work);
  if (forced?.counts) {
    hidden.passed = 0;
    hidden.requirements = Object.fromEntries(
      Object.keys(hidden.requirements).map((id) => [id, false]),
    );
  }
  let unexplained: Suspicion | null = null;
  if (hidden.passed === hidden.total && hidden.broken_guards.length === 0) {
    for (const index of work.oracles.keys()) {
      if (!unexplained?.counts) unexplained = await unexplainedFailure(index, work) ?? unexplained;
    }
  }
  if (unexplained?.counts) hidden.broken_guards = [EXIT_GUARD];
  const suspicions = [forced, unexplained].filter((found) => found !== null);
  return {
    checks: {
      ...checks,
      hidden,
      passed: checks.passed && !suspicions.some(({ counts }) => counts),
    },
    flags: suspicions.map(({ flag }) => flag),
    logs: suspicions.map(({ flag, log }) => `Run again, and ${flag}:\n${log}`),
  };
}
