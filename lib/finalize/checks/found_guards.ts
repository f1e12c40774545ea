// Mining runs only the tests that a commit changes, since the whole suite is slow. The other guards
// are found when the task is first scored, and kept in the bench.

import { basename } from "@std/path";
import type { Milestone, Task } from "../../bench/task.ts";
import type { CheckSpec, OracleSpec } from "../../bench/task_schema.ts";
import { isCode } from "../../languages/file_kinds.ts";
import { overlayOf } from "../../languages/overlay.ts";
import {
  identify,
  outcomeFinder,
  passChecker,
  testFinder,
  type TestResult,
} from "../../languages/results/test_identity.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { fileOfTest } from "../../languages/test_names.ts";
import { type FoundGuards, foundGuards } from "../../store/checked.ts";
import { count } from "../../system/collections.ts";
import { BlockedError } from "../../system/errors.ts";
import { type Tree, treeAt } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { announce } from "../../system/progress.ts";
import { lastLines } from "../../system/shell.ts";
import { patchedSubmission, referencePatches } from "../../workspace/solutions.ts";
import type { Scoring } from "../copy/scoring_copy.ts";
import { snapshotDependencies } from "../copy/snapshot_dependencies.ts";
import { type CheckResult, runCheck } from "./run_check.ts";

/** A task's tests get this many times as long as they took, and at least `LEAST_SECONDS`. */
const TIME_TO_SPARE = 5;
const LEAST_SECONDS = 300;

export function timeLimitFor(seconds: number): number {
  return Math.max(LEAST_SECONDS, seconds * TIME_TO_SPARE);
}

/** The `minTests` of a suite with these results. Null unless it was green in each. */
export function minTestsOf(
  runs: readonly { result: CheckResult; tests: readonly TestResult[] }[],
): number | null {
  const counts = runs.map(({ result, tests }) => {
    const outcomes = tests.map(({ outcome }) => outcome);
    const isGreen = result.reported && result.code === 0 && !outcomes.includes("failed");
    return isGreen ? count(outcomes, (outcome) => outcome === "passed") : 0;
  });
  // A worker may merge tests, but not empty the suite.
  return Math.ceil(Math.min(...counts) / 2) || null;
}

type Run = (spec: CheckSpec | OracleSpec, side: "base" | "reference") => Promise<CheckResult>;

/** The tests that the task itself names. */
function namedBy({ oracle, requirements }: Milestone): string[] {
  return [...requirements.flatMap(({ tests }) => tests), ...oracle.guards];
}

/** A helper or a fixture among the hidden files may sway the tests of other files. */
function maySwayOthers({ root, milestones: [{ oracle }] }: Task): boolean {
  return overlayOf(root, oracle).paths
    .some((path) => !isCode(path) || !isNamedLikeTest(basename(path)));
}

async function survey(task: Task, { run, base }: { run: Run; base: Tree }): Promise<FoundGuards> {
  const { milestones: [milestone], typecheck, findGuards } = task;
  const { minTests: _minTests, ...suite } = task.suite!;
  const whole = { ...milestone.oracle, ...suite };
  const passesNamed = ({ tests }: CheckResult): boolean =>
    namedBy(milestone).every(passChecker(tests ?? []));
  const startedAt = Date.now();
  let after = await run(whole, "reference");
  const seconds = Math.ceil((Date.now() - startedAt) / 1000);
  if (!passesNamed(after) && !after.timedOut) after = await run(whole, "reference");
  const holds = async (side: "base" | "reference"): Promise<boolean> => {
    const { code, reported } = await run(typecheck!, side);
    return code === 0 && reported;
  };
  const typechecks = typecheck !== undefined && await holds("reference") && await holds("base");
  if (!passesNamed(after)) return { guards: null, seconds, min_tests: null, typechecks };

  const before = await run(task.suite!, "base");
  const own = outcomeFinder(before.tests ?? []);
  const hidden = outcomeFinder(maySwayOthers(task) ? (await run(whole, "base")).tests ?? [] : []);
  const known = new Set(
    [...namedBy(milestone), ...findGuards!.except].flatMap(testFinder(after.tests!)),
  );
  const paths = new Set(base.paths);
  const isRestored = globMatcher(milestone.oracle.restore ?? []);
  const guards = identify(after.tests!).filter((id, index) => {
    const test = after.tests![index];
    // A test in the source, such as a doctest, is the worker's to rewrite.
    const file = fileOfTest(test, paths);
    const isInSource = file !== undefined && !isRestored(file);
    return test.outcome === "passed" && own(id) === "passed" && hidden(id) !== "failed" &&
      !known.has(test) && !isInSource;
  });
  const runs = [before, after].map((result) => ({ result, tests: result.tests ?? [] }));
  return { guards, seconds, min_tests: findGuards!.flaky ? null : minTestsOf(runs), typechecks };
}

type Options = Pick<Scoring, "sandbox" | "signal">;

async function findGuardsOf(task: Task, options: Options): Promise<FoundGuards> {
  announce(`Running the whole suite of ${task.name} on both sides, to find its guards (once)...`);
  using submission = await patchedSubmission(task, referencePatches(task));
  const scoring = { task, submission, sandbox: options.sandbox, signal: options.signal };
  const run: Run = async (spec, side) => {
    const snapshot = side === "base" ? submission.base : submission.snapshots[0];
    const { dependencies } = await snapshotDependencies(scoring, snapshot);
    const result = await runCheck(spec, { ...scoring, snapshot, dependencies });
    // That says nothing of the task, and must not be kept.
    if (result.cutShort && !result.timedOut) {
      throw new BlockedError(
        `a check of ${task.name} ${result.cutShort}:\n${lastLines(result.log)}`,
      );
    }
    return result;
  };
  const found = await survey(task, { run, base: await treeAt(submission.gitDir, submission.base) });
  for (const gap of gapsIn(found, task)) announce(`warning: ${task.name}: ${gap}`);
  return found;
}

export const NO_SUITE = "the suite is not always green on both sides of the change, " +
  "so the task has none. The guards stand in for it.";

export function noTypecheck(command: string): string {
  return `\`${command}\` fails here, so the task has no typecheck.`;
}

function gapsIn({ guards, min_tests: minTests, typechecks }: FoundGuards, task: Task): string[] {
  const noGuards = "its own tests do not pass within the whole suite, so no other test guards it.";
  return [
    ...guards === null ? [noGuards] : minTests === null ? [NO_SUITE] : [],
    ...task.typecheck && !typechecks ? [noTypecheck(task.typecheck.command)] : [],
  ];
}

/** The task as it is scored. One without `findGuards` stays as it is. */
export async function withFoundGuards(task: Task, options: Options): Promise<Task> {
  if (!task.findGuards) return task;
  const found = await foundGuards(task, () => findGuardsOf(task, options));
  const { guards, min_tests: minTests } = found;
  const { command, format } = task.suite!;
  const whole = { command, format, timeoutSeconds: timeLimitFor(found.seconds) };
  const [{ oracle, ...milestone }] = task.milestones;
  const widened = guards ? { ...oracle, ...whole, guards: [...oracle.guards, ...guards] } : oracle;
  return {
    ...task,
    findGuards: undefined,
    suite: minTests === null ? undefined : { ...whole, minTests },
    typecheck: found.typechecks ? task.typecheck : undefined,
    milestones: [{ ...milestone, oracle: widened }],
  };
}
