import { join } from "@std/path";
import { timeLimitFor } from "../../finalize/checks/found_guards.ts";
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import { passChecker, type TestResult } from "../../languages/results/test_identity.ts";
import { messageOf } from "../../system/errors.ts";
import { isPartialClone } from "../../system/git/fetch.ts";
import { isGitUrl } from "../../system/git/git.ts";
import { answerInRepo } from "../../workspace/answers_in_reach.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { exportFiles } from "../change/layout.ts";
import { Refusal } from "../refusal.ts";
import {
  type ChangedTests,
  commandForFiles,
  type OnReference,
  runHiddenOnBase,
  runHiddenOnReference,
  touchesOnlyTests,
} from "./changed_tests.ts";
import { chooseTests, type Chosen, readAsTapIfPrinted } from "./choose_tests.ts";
import { Lab, testsOf, type TimedResult } from "./experiment.ts";
import { mustRequireSomething, needsAnswer, testsFail, warningsAbout } from "./explain.ts";
import { install, type Installed } from "./install.ts";
import { ownSuite, soundChecks, type TrialContext } from "./own_checks.ts";
import { privateTests } from "./private_tests.ts";
import { repeatTests } from "./repeat_tests.ts";
import { candidatesIn, findSupport, type Support } from "./support_files.ts";
import { type LeftOut, namedTests, type Runs, type Sorted, sortTests } from "./test_outcomes.ts";
import {
  draftTask,
  testsOfTrial,
  type Trial,
  TRIAL_SECONDS,
  type Tried,
  withTest,
} from "./trial.ts";
import { unrunIn } from "./unrun_tests.ts";

/** The whole suite after the change. A commit that passes none of its own tests makes no task. */
async function runSuiteAfter(context: TrialContext): Promise<TimedResult> {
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

/** Repeats the fair tests to find flaky ones, and sorts all into requirements, guards and the rest. */
async function sortOutcomes(
  first: Runs,
  { trial, lab, changed }: TrialContext & { changed: ChangedTests },
): Promise<Sorted> {
  const { change, isGiven, toolchain: { test } } = trial;
  const isTest = await testsOfTrial(trial);
  const unfair = await privateTests(namedTests(first.reference), {
    change,
    prompt: trial.prompt,
    isTest,
    before: first.base[0],
  });
  const fair = namedTests(first.reference)
    .filter(({ id }) => !unfair.some(({ test }) => test === id));
  trial.progress("Running the new tests again, to find flaky ones...");
  const [written, deleted] = [change.written, change.deleted].map((paths) => paths.filter(isGiven));
  const passedBefore = passChecker(first.base[0]);
  const mayRequire = fair.some(({ id, test }) => test.outcome === "passed" && !passedBefore(id));
  const runs = mayRequire
    ? await repeatTests(first, fair, { lab, test, written, deleted, changed })
    : first;
  const sorted = sortTests(runs, unfair);
  sorted.leftOut.push(...await unrunIn(first.reference[0], trial));
  if (test.format !== "exit") return sorted;
  // An exit code is one requirement, which names no test.
  const requirements = sorted.requirements.map((whole) => ({ ...whole, tests: [], facts: [] }));
  return { ...sorted, requirements };
}

/** What the commit's tests do, before the oracle is whole. */
interface Observed {
  after: TimedResult;
  /** The base's own tests. */
  before: CheckResult | null;
  changed: ChangedTests;
  hidden: OnReference;
}

async function observeSuite(changed: ChangedTests, context: TrialContext): Promise<Observed> {
  const { toolchain: { test: { format } }, progress } = context.trial;
  const after = await runSuiteAfter(context);
  progress("Running them before the change...");
  const before = await ownSuite("base", context);
  const hidden = await runHiddenOnReference(
    { after: testsOf(after, format), before: testsOf(before, format), changed: changed.tests },
    context,
  );
  return { after, before, changed, hidden };
}

async function observeChanged(
  changed: ChangedTests,
  { trial, lab }: TrialContext,
): Promise<Observed> {
  const runs = [changed.tests, await lab.run({ side: "reference" })];
  trial.progress("Running them before the change...");
  const command = commandForFiles(trial.toolchain.test.command, changed.oldFiles);
  const before = changed.oldFiles.length > 0
    ? await lab.check({ side: "base", ownTests: true, command })
    : null;
  return { after: changed.run!, before, changed, hidden: { runs, settled: null } };
}

/** Runs the finished oracle on the base, and decides what the task requires. */
async function chooseRequirements(observed: Observed, context: TrialContext): Promise<Sorted> {
  const { after, before, changed, hidden: { runs: reference, settled } } = observed;
  const base = [await runHiddenOnBase({ changed, settled }, context)];
  const own = before ? testsOf(before, context.trial.toolchain.test.format) : [];
  const sorted = await sortOutcomes({ reference, base, own }, { ...context, changed });
  mustRequireSomething(sorted, { suite: after, changed });
  return sorted;
}

function hasFlaky(leftOut: readonly LeftOut[]): boolean {
  return leftOut.some(({ reason }) => reason === "flaky");
}

/** The checks of a task whose whole suite first runs when the task is used. */
function deferredChecks(
  { requirements, leftOut }: Sorted,
  { test, typecheck }: Trial["toolchain"],
): Pick<Tried, "suite" | "typecheck" | "findGuards" | "warnings"> {
  // A requirement that the user deletes must not come back as a guard.
  const except = [
    ...requirements.flatMap(({ tests }) => tests),
    ...leftOut.map(({ test }) => test),
  ];
  return {
    suite: { ...test, timeoutSeconds: TRIAL_SECONDS },
    typecheck: typecheck ? { command: typecheck } : undefined,
    findGuards: { except, ...hasFlaky(leftOut) && { flaky: true } },
    warnings: [],
  };
}

async function runBothSides(
  { trial: chosen, changed, isNarrow }: Chosen,
  { lab, withheld }: { lab: Lab; withheld: readonly string[] },
): Promise<Tried> {
  const whole = chosen.toolchain.test;
  const hidden = isNarrow
    ? { ...whole, command: commandForFiles(whole.command, changed.files) }
    : whole;
  lab.task = draftTask(withTest(chosen, hidden));
  const observed = await (isNarrow ? observeChanged : observeSuite)(changed, {
    trial: chosen,
    lab,
  });
  const { before } = observed;
  if (withheld.length > 0 && before && before.code !== 0) throw needsAnswer(withheld);
  const support = await findSupportFiles(observed.hidden.runs, { trial: chosen, lab });
  const trial = await giveToOracle(support.files, chosen);

  // From here on, a test that hangs on the base gets the task's own time limit.
  const test = { ...hidden, timeoutSeconds: timeLimitFor(observed.after.seconds) };
  lab.task = draftTask(withTest(trial, test));
  const sorted = await chooseRequirements(observed, { trial, lab });
  const isFlaky = hasFlaky(sorted.leftOut);
  const checks = isNarrow
    ? deferredChecks(sorted, trial.toolchain)
    : await soundChecks({ ...observed, before: before!, test, isFlaky }, { trial, lab });
  return {
    ...sorted,
    ...checks,
    setup: trial.toolchain.setup,
    testCommand: trial.toolchain.testCommand,
    test,
    oracle: trial.oracle,
    support: support.files,
    warnings: warningsAbout(sorted, { support, checks: checks.warnings, test, withheld }),
  };
}

async function runTests({ trial: installed, withheld }: Installed): Promise<Tried> {
  using lab = await Lab.open(draftTask(installed), installed);
  installed.progress(`Running the tests after the change: ${installed.toolchain.test.command}`);
  const trial = await readAsTapIfPrinted(installed, lab);
  lab.task = draftTask(trial);
  const chosen = await chooseTests({ trial, lab });
  try {
    return await runBothSides(chosen, { lab, withheld });
  } catch (error) {
    // With a changed helper, a test in another file may be what the change makes pass.
    const mayBeElsewhere = error instanceof Refusal && error.reason === "no_requirement" &&
      chosen.isNarrow && !touchesOnlyTests(chosen.changed);
    if (!mayBeElsewhere) throw error;
    return await runBothSides({ ...chosen, isNarrow: false }, { lab, withheld });
  }
}

async function refuseAnswerInRepo(trial: Trial): Promise<void> {
  const task = draftTask(trial);
  const { nearest, base: commit } = trial.change;
  const isAtHand = !isGitUrl(nearest) && !await isPartialClone(nearest);
  // A copy of the task is lent no repo, and so gets its own, with the history.
  const place = await answerInRepo(
    task,
    isAtHand ? { gitDir: nearest, commit } : await taskRepo({ ...task }),
  );
  if (place) throw new Refusal("answer_in_reach", `${place}. Give another commit.`);
}

/** Installs the repo, and runs its checks before and after the change as scoring would. */
export async function tryChange(planned: Trial): Promise<Tried> {
  await refuseAnswerInRepo(planned);
  const doubts = [...planned.change.doubts, ...planned.toolchain.doubts ?? []];
  const failedInstalls: string[] = [];
  try {
    const installed = await install(planned);
    failedInstalls.push(...installed.warnings);
    const tried = await runTests(installed);
    return {
      ...tried,
      warnings: [...planned.change.doubts, ...installed.warnings, ...tried.warnings],
    };
  } catch (error) {
    const reason = error instanceof Refusal && error.reason;
    if (reason !== "tests_fail" && reason !== "setup_fails") throw error;
    const causes = [
      ...doubts.map((doubt) => `A likely cause: ${doubt}`),
      ...failedInstalls.map((warning) => `Before that, ${warning}`),
    ];
    throw new Refusal(reason, [messageOf(error), ...causes].join("\n"));
  }
}
