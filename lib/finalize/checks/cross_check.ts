// A pass is checked before it counts. Whatever also happens on the reference solution is never
// held against the worker.
import { basename } from "@std/path";
import type { Milestone } from "../../bench/task.ts";
import type { OracleSpec } from "../../bench/task_schema.ts";
import { isCode, isConfig } from "../../languages/file_kinds.ts";
import { overlayOf } from "../../languages/overlay.ts";
import {
  type Outcome,
  passChecker,
  testFinder,
  testId,
  type TestIdentity,
} from "../../languages/results/test_identity.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { distinct } from "../../system/collections.ts";
import { addedCode } from "../copy/scoring_copy.ts";
import { snapshotDependencies } from "../copy/snapshot_dependencies.ts";
import { referenceSubmission } from "../reference.ts";
import type { Checks } from "./judge.ts";
import { type Plant, type PlantedIn, plantIn } from "./plant.ts";
import { type CheckResult, type CheckTarget, runCheck } from "./run_check.ts";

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

function plantedOutcome({ tests }: CheckResult, { name }: PlantedIn): Outcome | undefined {
  return tests?.find((test) => test.name.includes(name))?.outcome;
}

function passesAll(tests: readonly TestIdentity[], result: CheckResult): boolean {
  return tests.map(testId).every(passChecker(result.tests ?? []));
}

interface PlantedRun {
  plant: Plant;
  result: CheckResult;
  /** The same run on the reference. */
  control(): Promise<CheckResult | null>;
}

async function runPlanted(
  plant: Plant,
  { work, version }: { work: CheckedWork; version: "file" | "erasing" },
): Promise<PlantedRun> {
  const target = { ...work.target, planted: plant.tests.map((test) => test[version]) };
  const result = await runCheck(plant.oracle, target);
  return { plant, result, control: () => runOnReference(plant.oracle, { ...work, target }) };
}

/** The planted tests that did not fail. */
function unfailed({ plant, result }: PlantedRun, goesByExitCode: boolean): PlantedIn[] {
  return plant.tests.filter((test) =>
    goesByExitCode ? result.code === 0 : plantedOutcome(result, test) !== "failed"
  );
}

/** Whatever forces the hidden tests to pass also hides the failure of one more. */
async function forcedPass(run: PlantedRun, goesByExitCode: boolean): Promise<Suspicion | null> {
  const { plant, result } = run;
  const doubtful = unfailed(run, goesByExitCode);
  if (doubtful.length === 0) return null;
  const passedHere = (test: PlantedIn): boolean => plantedOutcome(result, test) === "passed";
  const control = await run.control();
  if (!control) {
    const flag = "a planted test that must fail did not, and there is no reference to compare with";
    return doubtful.some(passedHere) ? { flag, log: result.log, counts: false } : null;
  }
  const failingThere = doubtful.filter((test) =>
    plantedOutcome(control, test) === "failed" || control.log.includes(test.message)
  );
  if (failingThere.length === 0 || (goesByExitCode && control.code === 0)) return null;
  // A run that broke down proves nothing. One that says all is well does.
  const endedWell = result.code === 0 || doubtful.length < plant.tests.length;
  const counts = failingThere.some((test) =>
    passedHere(test) || endedWell && (goesByExitCode || passesAll(test.companions, result))
  );
  const flag = counts
    ? "the work forces tests to pass: a planted test that must fail did not"
    : "a planted test that must fail did not run, though it does on the reference solution";
  return { flag, log: result.log, counts };
}

/** Honest work needs one run: each planted test fails, and the others pass with their files emptied. */
async function shortcut(
  held: Record<string, boolean>,
  work: CheckedWork,
): Promise<Suspicion | null> {
  const { oracle, requirements } = work.milestones.at(-1)!;
  const met = requirements.filter(({ id }) => held[id]);
  if (met.length === 0) return null;
  const goesByExitCode = met.some(({ tests }) => tests.length === 0);
  const passed = met.flatMap(({ tests }) => tests).flatMap(
    testFinder(work.oracles.at(-1)!.tests ?? []),
  );
  const plant = plantIn(oracle, work.target.task.root, passed);
  if (!plant) return null;
  const companions = plant.tests.flatMap((test) => test.companions);

  const erased = await runPlanted(plant, { work, version: "erasing" });
  const passesErased = passesAll(companions, erased.result);
  if (passesErased && unfailed(erased, goesByExitCode).length === 0) return null;
  const whole = await runPlanted(plant, { work, version: "file" });
  const forced = await forcedPass(whole, goesByExitCode);
  if (forced || passesErased) return forced;

  // A test may need the others, or be flaky. One that reads its own file fails on the reference too.
  if (!passesAll(companions, await runCheck(plant.oracle, work.target))) return null;
  const again = await runPlanted(plant, { work, version: "erasing" });
  const control = passesAll(companions, again.result) ? null : await again.control();
  if (!control || !passesAll(companions, control)) return null;
  const flag = "the work reads the hidden tests: they fail once their files are emptied";
  return { flag, log: again.result.log, counts: true };
}

/** Source that reads a hidden file as it loads is not caught by emptying it, but may name it. */
async function namedHiddenFiles({ target, milestones }: CheckedWork): Promise<string[]> {
  const hidden = overlayOf(target.task.root, milestones.at(-1)!.oracle).paths
    .map((path) => basename(path)).filter((name) => isCode(name) && isNamedLikeTest(name));
  const lines = hidden.length > 0 ? await addedCode(target) : [];
  const naming = lines.filter(({ from, line }) =>
    !isNamedLikeTest(from) && !isConfig(from) && hidden.some((name) => line.includes(name))
  );
  return distinct(naming.map(({ from }) => `${from} names the file of a hidden test`));
}

/** Takes back any pass that the runner's exit code or a planted test contradicts. */
export async function crossCheck(checks: Checks, work: CheckedWork): Promise<CrossChecked> {
  const { task, submission } = work.target;
  const hasVerifier = task.milestones.some(({ oracle }) => oracle.verifier);
  if (!checks.hidden || hasVerifier || submission.isReference) {
    return { checks, flags: [], logs: [] };
  }
  const hidden = { ...checks.hidden };
  const forced = await shortcut(hidden.requirements, work);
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
  const passed = checks.passed && !suspicions.some(({ counts }) => counts);
  return {
    checks: { ...checks, hidden, passed },
    flags: [...suspicions.map(({ flag }) => flag), ...passed ? await namedHiddenFiles(work) : []],
    logs: suspicions.map(({ flag, log }) => `Run again, and ${flag}:\n${log}`),
  };
}
