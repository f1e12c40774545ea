import { join } from "@std/path";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { inlineChanges } from "../../languages/inline_tests.ts";
import { passChecker, type TestResult } from "../../languages/results/test_identity.ts";
import { parseTap } from "../../languages/results/test_report.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { BlockedError } from "../../system/errors.ts";
import { dependenciesFor } from "../../workspace/dependencies.ts";
import { dependencyKey } from "../../workspace/dependency_key.ts";
import { lendRepo, taskRepo } from "../../workspace/task_repo.ts";
import { exportFiles } from "../change/layout.ts";
import { Refusal } from "../refusal.ts";
import {
  type ChangedTests,
  type OnReference,
  runChangedFiles,
  runHiddenOnBase,
  runHiddenOnReference,
} from "./changed_tests.ts";
import { Lab, testsOf } from "./experiment.ts";
import { mustRequireSomething, testsFail, warningsAbout } from "./explain.ts";
import { type OwnResult, ownSuite, soundChecks, type TrialContext } from "./own_checks.ts";
import { privateTests } from "./private_tests.ts";
import { repeatTests } from "./repeat_tests.ts";
import { candidatesIn, findSupport, type Support } from "./support_files.ts";
import { type LeftOut, namedTests, type Runs, type Sorted, sortTests } from "./test_outcomes.ts";
import type { Trial, Tried } from "./trial.ts";

const TRIAL_SECONDS = 1800;
/** A task's tests get this many times as long as they took here, and at least `LEAST_SECONDS`. */
const TIME_TO_SPARE = 5;
const LEAST_SECONDS = 300;

function withTest(trial: Trial, test: TestRun): Trial {
  return { ...trial, toolchain: { ...trial.toolchain, test } };
}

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

/** A runner that we do not know may still print TAP. Its tests can then be told apart. */
async function readAsTapIfPrinted(trial: Trial, lab: Lab): Promise<Trial> {
  if (!trial.mayBeTap || trial.toolchain.test.format !== "exit") return trial;
  const { log } = await ownSuite("reference", { trial, lab });
  const printsTap = /^1\.\.[1-9]/m.test(log) && Boolean(await parseTap(log));
  return printsTap ? withTest(trial, { ...trial.toolchain.test, format: "tap" }) : trial;
}

/** The whole suite after the change. A commit that passes none of its own tests makes no task. */
async function runSuiteAfter(context: TrialContext): Promise<OwnResult> {
  const after = await ownSuite("reference", context);
  const tests = testsOf(after, context.trial.toolchain.test.format);
  if (after.reported && tests.some(({ outcome }) => outcome === "passed")) return after;
  throw testsFail(after);
}

/** Finds the other files of the change that its tests need. */
async function findSupportFiles(
  reference: TestResult[][],
  { trial, lab }: TrialContext,
): Promise<Support> {
  const candidates = await candidatesIn(trial.change, trial.isGiven);
  if (candidates.length === 0) return { files: [], withheld: [] };
  trial.progress("Finding which other files the tests need...");
  const runs = reference.map(passChecker);
  const alwaysPasses = (id: string): boolean => runs.every((passes) => passes(id));
  const passing = namedTests(reference).map(({ id }) => id).filter(alwaysPasses);
  return await findSupport(candidates, { lab, passing });
}

/** Has the oracle bring these files as the change leaves them, or delete them as it does. */
async function giveToOracle(files: readonly string[], trial: Trial): Promise<Trial> {
  if (files.length === 0) return trial;
  const { change, oracle, root } = trial;
  const written = files.filter((path) => change.written.includes(path));
  await exportFiles(change, written, join(root, oracle.overlay));
  const remove = [...oracle.remove ?? [], ...files.filter((path) => !written.includes(path))];
  return {
    ...trial,
    isGiven: (path) => trial.isGiven(path) || files.includes(path),
    oracle: { ...oracle, remove: remove.length > 0 ? remove : undefined },
  };
}

/** The tests that another right solution might fail. */
async function findUnfairTests(runs: Runs, { change, isGiven }: Trial): Promise<LeftOut[]> {
  const inline = await inlineChanges(change.trees, change.written);
  // The layout has sorted the files that the change writes. The others go by their names.
  const isTest = (path: string): boolean =>
    isGiven(path) || inline.some((file) => file.path === path) ||
    !change.written.includes(path) && isNamedLikeTest(path);
  return await privateTests(namedTests(runs.reference), { change, isTest, before: runs.base[0] });
}

/** Repeats the fair tests to find flaky ones, and sorts all into requirements, guards and the rest. */
async function sortOutcomes(
  first: Runs,
  { trial, lab, changed }: TrialContext & { changed: ChangedTests },
): Promise<Sorted> {
  const { change, isGiven, toolchain: { test } } = trial;
  const unfair = await findUnfairTests(first, trial);
  const fair = namedTests(first.reference)
    .filter(({ id }) => !unfair.some(({ test }) => test === id));
  trial.progress("Running the new tests again, to find flaky ones...");
  const [written, deleted] = [change.written, change.deleted].map((paths) => paths.filter(isGiven));
  const runs = await repeatTests(first, fair, { lab, test, written, deleted, changed });
  const sorted = sortTests(runs, unfair);
  if (test.format !== "exit") return sorted;
  // An exit code is one requirement, which names no test.
  const requirements = sorted.requirements.map((whole) => ({ ...whole, tests: [], facts: [] }));
  return { ...sorted, requirements };
}

/** What the commit's tests do, before the oracle is whole. */
interface Observed {
  after: OwnResult;
  before: OwnResult;
  changed: ChangedTests;
  hidden: OnReference;
}

async function observe(context: TrialContext): Promise<Observed> {
  const { toolchain: { test: { format } }, progress } = context.trial;
  const after = await runSuiteAfter(context);
  const changed = await runChangedFiles(context);
  progress("Running them before the change...");
  const before = await ownSuite("base", context);
  const hidden = await runHiddenOnReference(
    { after: testsOf(after, format), before: testsOf(before, format), changed: changed.tests },
    context,
  );
  return { after, before, changed, hidden };
}

/** Runs the finished oracle on the base, and decides what the task requires. */
async function chooseRequirements(observed: Observed, context: TrialContext): Promise<Sorted> {
  const { after, before, changed, hidden: { runs: reference, settled } } = observed;
  const base = [await runHiddenOnBase({ changed, settled }, context)];
  const own = testsOf(before, context.trial.toolchain.test.format);
  const sorted = await sortOutcomes({ reference, base, own }, { ...context, changed });
  mustRequireSomething(sorted, { suite: after, changed });
  return sorted;
}

async function runBothSides(installed: Trial): Promise<Tried> {
  using lab = await Lab.open(draftTask(installed), installed);
  installed.progress(`Running the tests after the change: ${installed.toolchain.test.command}`);
  const readable = await readAsTapIfPrinted(installed, lab);
  lab.task = draftTask(readable);
  const observed = await observe({ trial: readable, lab });
  const support = await findSupportFiles(observed.hidden.runs, { trial: readable, lab });
  const trial = await giveToOracle(support.files, readable);

  // From here on, a test that hangs on the base gets the task's own time limit.
  const timeoutSeconds = Math.max(LEAST_SECONDS, observed.after.seconds * TIME_TO_SPARE);
  const test = { ...trial.toolchain.test, timeoutSeconds };
  lab.task = draftTask(withTest(trial, test));
  const sorted = await chooseRequirements(observed, { trial, lab });
  const isFlaky = sorted.leftOut.some(({ reason }) => reason === "flaky");
  const checks = await soundChecks({ ...observed, test, isFlaky }, { trial, lab });
  return {
    ...sorted,
    ...checks,
    setup: trial.toolchain.setup,
    test,
    oracle: trial.oracle,
    support: support.files,
    warnings: warningsAbout(sorted, { support, checks: checks.warnings, test }),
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
