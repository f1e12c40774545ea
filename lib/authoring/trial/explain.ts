// Why a commit makes no task, and what is doubtful in one that it makes.

import type { CheckResult } from "../../finalize/checks/run_check.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { firstError } from "../../system/shell.ts";
import { listed } from "../../system/wording.ts";
import { Refusal, type RefusalReason } from "../refusal.ts";
import type { ChangedTests } from "./changed_tests.ts";
import type { Support } from "./support_files.ts";
import { describeLeftOut, type Sorted } from "./test_outcomes.ts";

/** Says why the commit makes no task, with the command and its first error. */
function cannotAdd(reason: RefusalReason, cause: string, { log }: CheckResult): Refusal {
  const [command, ...lines] = log.split("\n");
  // A JUnit report has the message of each failure, between tags that tell nothing.
  const output = lines.filter((line) => !/^(passed |skipped |failed {2})/.test(line)).join("\n")
    .replace(/<(?:failure|error)\b[^>]*?message="([^"]*)"[^>]*>/g, "error: $1\n")
    .replace(/<[/?]?(xml|test\w+|failure|error|skipped|system-\w+|propert\w+)\b[^>]*>/g, "");
  return new Refusal(reason, `${cause} Nothing was written.\n${command}\n${firstError(output)}`);
}

export function testsFail(suite: CheckResult): Refusal {
  const cause = "the commit's tests do not pass on the commit itself. Check --test and --setup.";
  return cannotAdd("tests_fail", cause, suite);
}

/** Refuses the commit if it has no requirement, and says which tests came near. */
export function mustRequireSomething(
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
  const hadUnfair = leftOut.some(({ reason }) => !["fails", "not_run"].includes(reason));
  const reason = hadUnfair ? "no_fair_requirement" : "no_requirement";
  throw cannotAdd(reason, `${cause} Give another commit, or check --test.`, suite);
}

export function needsAnswer(withheld: readonly string[]): Refusal {
  return new Refusal(
    "answer_in_reach",
    `the tests need installed files that hold the answer: ${
      listed(withheld)
    }. Give another commit.`,
  );
}

function supportWarnings({ files, withheld }: Support): string[] {
  const warnings = [];
  if (files.length > 0) {
    warnings.push(
      `the hidden tests bring ${listed(files)} from the commit, ` +
        "since they need it and it solves nothing.",
    );
  }
  if (withheld.length > 0) {
    warnings.push(
      `the hidden tests need ${listed(withheld)}, which is left to the worker, since it makes ` +
        "tests pass. If it only serves the tests, add the task again with --test-files GLOBS.",
    );
  }
  return warnings;
}

/** What the user should know of a task that was made. */
export function warningsAbout(
  { leftOut }: Sorted,
  { support, checks, test, withheld = [] }: {
    support: Support;
    checks: readonly string[];
    test: TestRun;
    withheld?: readonly string[];
  },
): string[] {
  const ofExitCode =
    "only the tests' exit code is read. With TAP or JUnit XML each test would be a requirement.";
  return [
    ...describeLeftOut(leftOut),
    ...supportWarnings(support),
    ...withheld.length > 0
      ? [`installed files hold the answer, and are emptied: ${listed(withheld)}`]
      : [],
    ...checks,
    ...test.format === "exit" ? [ofExitCode] : [],
  ];
}
