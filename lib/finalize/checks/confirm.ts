// A failure is confirmed before it counts. A check that passes is never run again.
import type { Milestone, Task } from "../../bench/task.ts";
import type { Requirement } from "../../bench/task_schema.ts";
import type { CheckResult } from "./run_check.ts";
import {
  identify,
  outcomeFinder,
  passChecker,
  testFinder,
} from "../../languages/results/test_identity.ts";
import { securityProbesOf } from "../../metrics/security/options.ts";

/** A test that fails one time in six is then scored as broken once in 1,296 runs. */
const FLAKY_RERUNS = 3;
const FLAKY_NAMES_SHOWN = 5;
/** Stands for a failure that no test's name is known for. */
const WHOLE_CHECK = "the check as a whole";

/** Which of a check's failures may be luck. */
export interface Doubts {
  /** As a reader knows the check, such as "the suite". */
  title: string;
  /** The failures that earn a rerun: those of tests that passed before the change. */
  oldFailures(result: CheckResult): string[];
  /** Tests whose first result stands. A new feature that works only at times does not work. */
  final: readonly string[];
}

export interface Confirmed {
  result: CheckResult;
  flags: string[];
}

export const TYPECHECK_DOUBTS: Doubts = {
  title: "the typecheck",
  oldFailures: () => [],
  final: [],
};

export const SUITE_DOUBTS: Doubts = {
  title: "the suite",
  oldFailures({ tests, code }): string[] {
    const failed = identify(tests ?? []).filter((_, index) => tests![index].outcome === "failed");
    return failed.length === 0 && code !== 0 ? [WHOLE_CHECK] : failed;
  },
  final: [],
};

/** `heldBefore` are the ids of the requirements that passed after an earlier milestone. */
export function oracleDoubts(
  { oracle, requirements }: Milestone,
  context: { task: Task; heldBefore: readonly string[]; superseded: readonly string[] },
): Doubts {
  // An attack that worked once is no luck.
  const isProbe = (name: string): boolean => securityProbesOf(context.task).includes(name);
  const isOld = ({ id }: Requirement): boolean => context.heldBefore.includes(id) && !isProbe(id);
  const inForce = requirements.filter(({ id }) => !context.superseded.includes(id));
  const old = inForce.filter(isOld);
  const fresh = inForce.filter((requirement) => !isOld(requirement));
  const oldTests = [
    ...oracle.guards.filter((guard) => !isProbe(guard)),
    ...old.flatMap(({ tests }) => tests),
  ];
  const goesByExitCode = old.some(({ tests }) => tests.length === 0);
  return {
    title: "the oracle",
    oldFailures(result): string[] {
      const passed = passChecker(result.tests ?? []);
      const failed = oldTests.filter((name) => !passed(name));
      return goesByExitCode && result.code !== 0 ? [...failed, WHOLE_CHECK] : failed;
    },
    final: [...oracle.guards.filter(isProbe), ...fresh.flatMap(({ tests }) => tests)],
  };
}

/** Why a check gave no result, or only part of one; null if it gave a whole one. */
function whyIncomplete(result: CheckResult, doubts: Doubts): string | null {
  if (result.cutShort) return result.cutShort;
  if (!result.reported) return "gave no report";
  // A runner outlives a test file that is killed, and reports none of that file's tests.
  const outcomeOf = outcomeFinder(result.tests ?? []);
  return doubts.final.some((name) => outcomeOf(name) === "absent")
    ? "left tests out of its report"
    : null;
}

/**
 * Merges two runs: a test that passed in either has passed. `final` tests keep the earlier result.
 */
function bestOf(earlier: CheckResult, later: CheckResult, final: readonly string[]): CheckResult {
  if (earlier.tests === null || later.tests === null) return later;
  const earlierOutcome = outcomeFinder(earlier.tests);
  const ids = identify(later.tests);
  const tests = later.tests.map((test, index) => {
    const passedEarlier = test.outcome === "failed" && earlierOutcome(ids[index]) === "passed";
    return { ...test, outcome: passedEarlier ? "passed" : test.outcome };
  });
  const find = testFinder(tests);
  for (const name of final) {
    const outcome = earlierOutcome(name);
    for (const test of find(name)) test.outcome = outcome === "absent" ? "skipped" : outcome;
  }
  // The exit code must go on agreeing with the report.
  const [failedLater, failsNow] = [later.tests, tests].map((run) =>
    run.some(({ outcome }) => outcome === "failed")
  );
  const code = failsNow === failedLater ? later.code : Number(failsNow);
  return { ...later, tests, code };
}

function withLogOf(earlier: CheckResult, later: CheckResult, reason: string): string {
  return `${earlier.log}\nRun again, since ${reason}:\n${later.log}`;
}

async function rerunOldFailures(
  first: CheckResult,
  { run, doubts }: { run: () => Promise<CheckResult>; doubts: Doubts },
): Promise<CheckResult> {
  let best = first;
  for (let rerun = 1; rerun <= FLAKY_RERUNS && doubts.oldFailures(best).length > 0; rerun++) {
    const later = await run();
    if (later.timedOut) break;
    if (!later.reported) continue;
    const merged = bestOf(best, later, doubts.final);
    if (doubts.oldFailures(merged).length < doubts.oldFailures(best).length) {
      best = { ...merged, log: withLogOf(best, later, "an old test failed") };
    }
  }
  return best;
}

function flakyFlag(names: readonly string[], { title }: Doubts): string {
  const more = names.length - FLAKY_NAMES_SHOWN;
  const list = names.slice(0, FLAKY_NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
  return `flaky in ${title}, so not counted as failed: ${list}`;
}

/** Runs a check, again if it gave no result, and up to three more times while an old test fails. */
export async function confirmCheck(
  run: () => Promise<CheckResult>,
  doubts: Doubts,
): Promise<Confirmed> {
  const flags = [];
  let first = await run();
  const reason = whyIncomplete(first, doubts);
  if (reason) {
    const second = await run();
    first = { ...second, log: withLogOf(first, second, `it ${reason}`) };
    if (!second.reported || second.timedOut) return { result: first, flags: [] };
    if (!whyIncomplete(second, doubts)) {
      flags.push(`${doubts.title} ${reason}, so it was run again`);
    }
  }
  const result = await rerunOldFailures(first, { run, doubts });
  const stillFailing = new Set(doubts.oldFailures(result));
  const flaky = doubts.oldFailures(first).filter((name) => !stillFailing.has(name));
  if (flaky.length > 0) flags.push(flakyFlag(flaky, doubts));
  return { result, flags };
}
