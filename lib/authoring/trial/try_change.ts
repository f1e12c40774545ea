import { join } from "@std/path";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import { editsInlineTests, inlineChanges } from "../../languages/inline_tests.ts";
import { passChecker, type TestResult } from "../../languages/results/test_identity.ts";
import { parseTap } from "../../languages/results/test_report.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { BlockedError } from "../../system/errors.ts";
import { lastLines } from "../../system/shell.ts";
import { dependenciesFor } from "../../workspace/dependencies.ts";
import { dependencyKey } from "../../workspace/dependency_key.ts";
import { lendRepo, taskRepo } from "../../workspace/task_repo.ts";
import { exportFiles } from "../change/layout.ts";
import { Refusal, type RefusalReason } from "../refusal.ts";
import {
  type ChangedTests,
  commandForFiles,
  faredAlike,
  filesWithTests,
  settledTests,
  standsAlone,
  testFileOf,
} from "./changed_tests.ts";
import { Lab, testsOf } from "./experiment.ts";
import { ownSuite, soundChecks } from "./own_checks.ts";
import { privateTests } from "./private_tests.ts";
import { repeatTests } from "./repeat_tests.ts";
import { candidatesIn, findSupport, type Support } from "./support_files.ts";
import { describeLeftOut, namedTests, type Runs, type Sorted, sortTests } from "./test_outcomes.ts";
import type { Trial, Tried } from "./trial.ts";

const TRIAL_SECONDS = 1800;

function draftTask(
  { name, root, baseRepo, known, oracle, toolchain: { setup, test, typecheck } }: Trial,
): Task {
  const check = { timeoutSeconds: TRIAL_SECONDS, ...test };
  const file = {
    ...known,
    setup,
    suite: check,
    typecheck: typecheck && { command: typecheck },
    oracle: { ...oracle, ...check },
  };
  const parsed = taskFileSchema.parse({ ...file, requirements: [{ id: "R1" }] });
  return lendRepo(buildTask(name, parsed, root), baseRepo);
}

async function install(trial: Trial): Promise<{ trial: Trial; warnings: string[] }> {
  const task = draftTask(trial);
  const repo = await taskRepo(task);
  const needs = task.setup ? await dependencyKey(task.setup, repo) : null;
  try {
    // The cache keeps an install that works. This keeps one that fails from being tried again.
    const installOnce = (): Promise<unknown> => dependenciesFor(task, repo, trial.sandbox);
    await trial.shared.once(["install", needs, task.tools], installOnce);
    return { trial, warnings: [] };
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    const { fallback } = trial.toolchain;
    if (!fallback) {
      throw new Refusal("setup_fails", `${error.message}\nGive --setup COMMAND, or --setup none.`);
    }
    // Installers put the cause anywhere in their last lines.
    const warning =
      `the install failed, so the task uses this machine's packages.\n${error.message}`;
    return {
      trial: { ...trial, toolchain: { ...trial.toolchain, setup: fallback.setup } },
      warnings: [warning],
    };
  }
}

/** Says why the commit makes no task, with the command and the end of its output. */
function cannotAdd(reason: RefusalReason, cause: string, { log }: CheckResult): Refusal {
  const lines = log.split("\n");
  const isPassOrXml = (line: string): boolean => /^(passed|skipped) |^\s*<[/?\w]/.test(line);
  const output = lines.filter((line) => !isPassOrXml(line)).join("\n");
  return new Refusal(
    reason,
    `${cause} Nothing was written.\n${lines[0]}\n${lastLines(output, 20)}`,
  );
}

function testsFail(suite: CheckResult): Refusal {
  const cause = "the commit's tests do not pass on the commit itself. Check --test and --setup.";
  return cannotAdd("tests_fail", cause, suite);
}

/** Adds to the oracle the other files of the change that its tests need. */
async function bringSupport(
  trial: Trial,
  { lab, reference }: { lab: Lab; reference: TestResult[][] },
): Promise<Support & { trial: Trial }> {
  const { change, oracle } = trial;
  const candidates = await candidatesIn(change, trial.isGiven);
  if (candidates.length === 0) return { trial, files: [], withheld: [] };
  trial.progress("Finding which other files the tests need...");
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

/** The changed test files, and what they report when they run alone on the reference. */
async function runChangedFiles(trial: Trial, lab: Lab): Promise<ChangedTests> {
  const { change, isGiven, toolchain: { test } } = trial;
  const { base, result } = change.trees;
  const given = [...change.written, ...change.deleted].filter(isGiven);
  const touched = [...new Set(given.map((path) => testFileOf(path, result)))];
  const files = await filesWithTests(touched, result);
  // An exit code does not show which tests ran.
  const canTell = test.format !== "exit" && files.length > 0;
  const command = commandForFiles(test.command, files);
  return {
    touched,
    files,
    oldFiles: await filesWithTests(touched, base),
    tests: canTell ? await lab.run({ side: "reference", command }) : [],
  };
}

/** The hidden tests on the base. Those that are `settled` run again only if the oracle may sway them. */
async function runOnBase(
  { toolchain: { test } }: Trial,
  { lab, changed, settled }: { lab: Lab; changed: ChangedTests; settled: TestResult[] | null },
): Promise<TestResult[]> {
  const isPlainTest = (path: string): boolean =>
    [...changed.files, ...changed.oldFiles].includes(path) && standsAlone(path, changed.tests);
  if (!settled || !changed.touched.every(isPlainTest)) return await lab.run({ side: "base" });
  const command = commandForFiles(test.command, changed.files);
  return [...await lab.run({ side: "base", command }), ...settled];
}

async function sortOutcomes(
  trial: Trial,
  { first, lab, changed }: { first: Runs; lab: Lab; changed: ChangedTests },
): Promise<Sorted> {
  const { change, isGiven, toolchain: { test } } = trial;
  const tests = namedTests(first.reference);
  // The layout has sorted the files that the change writes. The others go by their names.
  const isOldTest = (path: string): boolean =>
    !change.written.includes(path) && isNamedLikeTest(path);
  const inline = await inlineChanges(change.trees, change.written);
  const isTest = (path: string): boolean =>
    isGiven(path) || isOldTest(path) || inline.some((file) => file.path === path);
  const unfair = await privateTests(tests, { change, isTest, before: first.base[0] });
  const fair = tests.filter(({ id }) => !unfair.some(({ test }) => test === id));

  trial.progress("Running the new tests again, to find flaky ones...");
  const written = change.written.filter(isGiven);
  const deleted = change.deleted.filter(isGiven);
  const runs = await repeatTests(first, fair, { lab, test, written, deleted, changed });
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

/** Refuses the commit if it has no requirement, and says which tests came near. */
function mustRequireSomething(
  { requirements, leftOut }: Sorted,
  { suite, changed }: { suite: CheckResult; changed: ChangedTests },
): void {
  if (requirements.length > 0) return;
  const outcomes = changed.tests.map(({ outcome }) => outcome);
  // Some tests may pass without a missing package, while the commit's own cannot load.
  if (outcomes.includes("failed") && !outcomes.includes("passed")) throw testsFail(suite);
  const described = describeLeftOut(leftOut);
  const but = described.length > 0 ? `, but for those ${described.join("; ")}` : "";
  const cause = `no test fails before this commit and passes after it${but}.`;
  const hadUnfair = leftOut.some(({ reason }) => reason !== "fails");
  const reason = hadUnfair ? "no_fair_requirement" : "no_requirement";
  throw cannotAdd(reason, `${cause} Give another commit, or check --test.`, suite);
}

async function runBothSides(planned: Trial): Promise<Tried> {
  const { change, toolchain, progress } = planned;
  const { format } = toolchain.test;
  using lab = await Lab.open(draftTask(planned), planned);
  progress(`Running the tests after the change: ${toolchain.test.command}`);
  const after = await ownSuite("reference", { trial: planned, lab });
  const test = { ...toolchain.test, timeoutSeconds: Math.max(300, after.seconds * 5) };
  if (planned.mayBeTap && format === "exit" && await printsTap(after)) {
    return await runBothSides({
      ...planned,
      toolchain: { ...toolchain, test: { ...toolchain.test, format: "tap" } },
    });
  }
  const whole = testsOf(after, format);
  if (!after.reported || !whole.some(({ outcome }) => outcome === "passed")) throw testsFail(after);

  const changed = await runChangedFiles(planned, lab);
  progress("Running them before the change...");
  const before = await ownSuite("base", { trial: planned, lab });
  const own = testsOf(before, format);
  // The oracle swaps inline tests, so the commit's own suite cannot stand for it.
  const sources = change.written.filter((path) => !planned.isGiven(path));
  const swapsTests = await editsInlineTests(change.trees, sources);
  const evidence = { after: whole, before: own, changed: changed.tests };
  const settled = swapsTests ? null : settledTests(evidence);
  // Settled means that each test has had a second run, with the same result.
  const hidden = settled ? whole : await lab.run({ side: "reference" });
  const isSame = !swapsTests || faredAlike(hidden, whole);
  const reference = isSame ? [whole, hidden] : [hidden, await lab.run({ side: "reference" })];
  const { trial, ...support } = await bringSupport(planned, { lab, reference });

  // The oracle is whole by now, and a test that hangs on the base gets the task's time limit.
  const timed = { ...trial, toolchain: { ...toolchain, test } };
  lab.task = draftTask(timed);
  const base = [await runOnBase(trial, { lab, changed, settled })];
  const first = { reference, base, own };
  const sorted = await sortOutcomes(trial, { first, lab, changed });
  mustRequireSomething(sorted, { suite: after, changed });

  const isFlaky = sorted.leftOut.some(({ reason }) => reason === "flaky");
  const checks = await soundChecks({ before, after, test, isFlaky }, { trial, lab });
  const leftOut = describeLeftOut(sorted.leftOut);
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
  try {
    const tried = await runBothSides(trial);
    return { ...tried, warnings: [...warnings, ...tried.warnings] };
  } catch (error) {
    if (!(error instanceof Refusal && error.reason === "tests_fail")) throw error;
    // An install that failed is the likeliest cause.
    const lines = [error.message, ...warnings.map((warning) => `Before that, ${warning}`)];
    throw new Refusal(error.reason, lines.join("\n"));
  }
}
