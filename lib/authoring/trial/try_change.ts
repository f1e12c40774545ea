import { join } from "@std/path";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import { passChecker, type TestResult } from "../../finalize/results/test_identity.ts";
import { parseTap } from "../../finalize/results/test_report.ts";
import { scoreSolution, type SolutionScore } from "../../finalize/score_solution.ts";
import { BlockedError, FlowbenchError } from "../../system/errors.ts";
import { announce } from "../../system/progress.ts";
import { lastLines } from "../../system/shell.ts";
import { isTestCode } from "../../languages/file_kinds.ts";
import { dependenciesFor } from "../../workspace/dependencies.ts";
import type { BenchSandbox } from "../../workspace/bench_sandbox.ts";
import { referencePatches } from "../../workspace/solutions.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { exportFiles, isUsualTest } from "../change/layout.ts";
import type { TestRun, Toolchain } from "../../languages/toolchain.ts";
import { openLab, type Side, testsOf } from "./experiment.ts";
import { privateTests } from "./private_tests.ts";
import { repeatTests } from "./repeat_tests.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import { candidatesIn, findSupport, type Support } from "./support_files.ts";
import { describeLeftOut, namedTests, type Runs, type Sorted, sortTests } from "./test_outcomes.ts";

export interface Trial {
  name: string;
  /** A scratch bench that holds the prompt, the reference and the overlay. */
  root: string;
  /** The keys of the task file that are known without running anything. */
  known: Record<string, unknown>;
  /** The same for its oracle. */
  oracle: { overlay: string; remove?: string[] };
  change: ShippedChange;
  /** Whether the oracle decides what a file holds, as it does for a test. */
  isGiven: (path: string) => boolean;
  toolchain: Toolchain & { test: TestRun };
  /** The user did not say how results are read. */
  mayBeTap: boolean;
  sandbox: BenchSandbox;
  signal?: AbortSignal;
}

/** What running the checks on both sides of the change showed. */
export interface Tried extends Sorted {
  setup: Toolchain["setup"];
  test: TestRun & { timeoutSeconds: number };
  oracle: Trial["oracle"];
  /** The files beside its tests that the oracle takes from the change. */
  support: string[];
  suite: (Tried["test"] & { minTests: number }) | undefined;
  typecheck: { command: string } | undefined;
  warnings: string[];
}

const TRIAL_SECONDS = 1800;

function draftTask(
  { name, root, known, oracle, toolchain: { setup, test, typecheck } }: Trial,
): Task {
  const check = { ...test, timeoutSeconds: TRIAL_SECONDS };
  const file = {
    ...known,
    setup,
    suite: check,
    typecheck: typecheck && { command: typecheck },
    oracle: { ...oracle, ...check },
  };
  return buildTask(name, taskFileSchema.parse({ ...file, requirements: [{ id: "R1" }] }), root);
}

async function install(trial: Trial): Promise<{ trial: Trial; warnings: string[] }> {
  const task = draftTask(trial);
  const repo = await taskRepo(task);
  try {
    await dependenciesFor(task, repo);
    return { trial, warnings: [] };
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    const { fallback } = trial.toolchain;
    if (!fallback) {
      throw new BlockedError(`${error.message}\nGive --setup COMMAND, or --setup none.`);
    }
    const cause = lastLines(error.message, 1);
    const warning = `the set-up failed (${cause}), so the task uses this machine's packages.`;
    return {
      trial: { ...trial, toolchain: { ...trial.toolchain, setup: fallback.setup } },
      warnings: [warning],
    };
  }
}

/** Says why the commit makes no task, with the command and the end of its output. */
function cannotAdd(cause: string, { log }: CheckResult): FlowbenchError {
  const lines = log.split("\n");
  const isPassOrXml = (line: string): boolean => /^(passed|skipped) |^\s*<[/?\w]/.test(line);
  const output = lines.filter((line) => !isPassOrXml(line)).join("\n");
  return new FlowbenchError(`${cause} Nothing was written.\n${lines[0]}\n${lastLines(output, 20)}`);
}

function scoreSide(trial: Trial, side: Side): Promise<SolutionScore> {
  const task = draftTask(trial);
  const patches = side === "base" ? [[]] : referencePatches(task);
  return scoreSolution(task, { patches, sandbox: trial.sandbox, signal: trial.signal });
}

/** The hidden tests of a side, then its own. */
function testsIn({ results }: SolutionScore, { toolchain }: Trial): TestResult[][] {
  return [results.oracles[0], results.suite as CheckResult].map((result) =>
    testsOf(result, toolchain.test.format)
  );
}

/** Adds to the oracle the other files of the change that its tests need. */
async function bringSupport(
  trial: Trial,
  reference: TestResult[][],
): Promise<Support & { trial: Trial }> {
  const { change, oracle } = trial;
  const candidates = await candidatesIn(change, trial.isGiven);
  if (candidates.length === 0) return { trial, files: [], withheld: [] };
  announce("Finding which other files the tests need...");
  using lab = await openLab(draftTask(trial), trial);
  const runs = reference.map(passChecker);
  const alwaysPasses = (id: string): boolean => runs.every((passes) => passes(id));
  const passing = namedTests(reference).map(({ id }) => id).filter(alwaysPasses);
  const support = await findSupport(candidates, { lab, passing });

  const written = support.files.filter((path) => change.written.includes(path));
  await exportFiles(change, written, join(trial.root, oracle.overlay));
  const remove = [
    ...oracle.remove ?? [],
    ...support.files.filter((path) => !written.includes(path)),
  ];
  const isGiven = (path: string): boolean => trial.isGiven(path) || support.files.includes(path);
  return {
    ...support,
    trial: {
      ...trial,
      isGiven,
      oracle: { ...oracle, remove: remove.length > 0 ? remove : undefined },
    },
  };
}

async function sortOutcomes(trial: Trial, first: Runs): Promise<Sorted> {
  const { change, isGiven, toolchain: { test } } = trial;
  const tests = namedTests(first.reference);
  // The layout has sorted the files that the change writes. The others go by their names.
  const isOldTest = (path: string): boolean =>
    !change.written.includes(path) && (isUsualTest(path) || isTestCode(path));
  const isTest = (path: string): boolean => isGiven(path) || isOldTest(path);
  const unfair = await privateTests(tests, { change, isTest, before: first.base[0] });
  const fair = tests.filter(({ id }) => !unfair.some(({ test }) => test === id));

  announce("Running the new tests again, to find flaky ones...");
  using lab = await openLab(draftTask(trial), trial);
  const written = change.written.filter(isGiven);
  const deleted = change.deleted.filter(isGiven);
  const runs = await repeatTests(first, fair, { lab, test, written, deleted });
  const sorted = sortTests(runs, unfair);
  if (test.format !== "exit") return sorted;
  // An exit code is one requirement, which names no test.
  return {
    ...sorted,
    requirements: sorted.requirements.map((whole) => ({ ...whole, tests: [], facts: [] })),
  };
}

function firstFew(paths: readonly string[]): string {
  return `${paths.slice(0, 8).join(", ")}${paths.length > 8 ? " and more" : ""}`;
}

function supportWarnings({ files, withheld }: Support): string[] {
  const warnings = [];
  if (files.length > 0) {
    warnings.push(
      `the hidden tests bring ${firstFew(files)} from the commit, ` +
        "since they need it and it solves nothing.",
    );
  }
  if (withheld.length > 0) {
    warnings.push(
      `the hidden tests need ${firstFew(withheld)}, which is left to the worker, since it makes ` +
        "tests pass. If it only serves the tests, add the task again with --test-files GLOBS.",
    );
  }
  return warnings;
}

async function printsTap({ log }: CheckResult): Promise<boolean> {
  return /^1\.\.[1-9]/m.test(log) && Boolean(await parseTap(log));
}

/** The suite and the typecheck, each only if it is green on both sides of the change. */
function soundChecks(
  { before, after }: { before: SolutionScore; after: SolutionScore },
  { test, typecheck, isFlaky }: { test: Tried["test"]; typecheck?: string; isFlaky: boolean },
): Pick<Tried, "suite" | "typecheck" | "warnings"> {
  const suiteHolds = before.suite?.green && after.suite?.green && !isFlaky;
  const typecheckHolds = before.typecheck && after.typecheck;
  // A worker may merge tests, but not empty the suite.
  const minTests = Math.ceil(Math.min(before.suite?.passed ?? 1, after.suite?.passed ?? 1) / 2);
  const warnings = [];
  if (!suiteHolds) {
    warnings.push(
      "the suite is not always green on both sides of the change, so the task has none. " +
        "The guards stand in for it.",
    );
  }
  if (typecheck && !typecheckHolds) {
    warnings.push(`\`${typecheck}\` fails here, so the task has no typecheck.`);
  }
  return {
    suite: suiteHolds ? { ...test, minTests } : undefined,
    typecheck: typecheck && typecheckHolds ? { command: typecheck } : undefined,
    warnings,
  };
}

async function runBothSides(planned: Trial): Promise<Tried> {
  const { toolchain } = planned;
  announce(`Running the tests after the change: ${toolchain.test.command}`);
  const startedAt = Date.now();
  const after = await scoreSide(planned, "reference");
  const seconds = Math.ceil((Date.now() - startedAt) / 1000);
  const test = { ...toolchain.test, timeoutSeconds: Math.max(300, seconds * 5) };
  const [oracle] = after.results.oracles;
  if (planned.mayBeTap && test.format === "exit" && await printsTap(oracle)) {
    return await runBothSides({
      ...planned,
      toolchain: { ...toolchain, test: { ...toolchain.test, format: "tap" } },
    });
  }
  const reference = testsIn(after, planned);
  if (!oracle.reported || !reference[0].some(({ outcome }) => outcome === "passed")) {
    throw cannotAdd(
      "the commit's tests do not pass on the commit itself. Check --test and --setup.",
      oracle,
    );
  }

  const { trial, ...support } = await bringSupport(planned, reference);
  announce("Running them before the change...");
  const before = await scoreSide(trial, "base");
  const [hidden, own] = testsIn(before, trial);
  const sorted = await sortOutcomes(trial, { reference, base: [hidden], own });
  const leftOut = describeLeftOut(sorted.leftOut);
  if (sorted.requirements.length === 0) {
    const but = leftOut.length > 0 ? `, but for those ${leftOut.join("; ")}` : "";
    const cause = `no test fails before this commit and passes after it${but}.`;
    throw cannotAdd(`${cause} Give another commit, or check --test.`, oracle);
  }

  const isFlaky = sorted.leftOut.some(({ reason }) => reason === "flaky");
  const checks = soundChecks({ before, after }, { test, typecheck: toolchain.typecheck, isFlaky });
  const warnings = [...leftOut, ...supportWarnings(support), ...checks.warnings];
  if (test.format === "exit") {
    warnings.push(
      "only the tests' exit code is read. With TAP or JUnit XML each test would be a requirement.",
    );
  }
  return {
    ...sorted,
    setup: toolchain.setup,
    test,
    oracle: trial.oracle,
    support: support.files,
    suite: checks.suite,
    typecheck: checks.typecheck,
    warnings,
  };
}

/** Installs the repo, and runs its checks before and after the change as scoring would. */
export async function tryChange(planned: Trial): Promise<Tried> {
  const { trial, warnings } = await install(planned);
  const tried = await runBothSides(trial);
  return { ...tried, warnings: [...warnings, ...tried.warnings] };
}
