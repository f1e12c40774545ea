// A commit's own suite and typecheck give the same result whichever change it is a side of.
import { minTestsOf, NO_SUITE, noTypecheck } from "../../finalize/checks/found_guards.ts";
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { type Lab, type Side, testsOf, type TimedResult } from "./experiment.ts";
import type { Trial, Tried } from "./trial.ts";

export interface TrialContext {
  trial: Trial;
  lab: Lab;
}

function runOwn(side: Side, check: TestRun, { trial, lab }: TrialContext): Promise<TimedResult> {
  const commit = side === "base" ? trial.change.base : trial.change.commit;
  // These two differ from change to change, and do not bear on a commit's own checks.
  const { repo: _repo, protect: _protect, ...conditions } = trial.known;
  const { command, format } = check;
  const key = [commit, command, format, conditions, trial.toolchain.setup ?? null];
  return trial.shared.once(key, () => lab.check({ side, ownTests: true, command, format }));
}

/** The whole suite of one side, as that commit has it. */
export function ownSuite(side: Side, context: TrialContext): Promise<TimedResult> {
  return runOwn(side, context.trial.toolchain.test, context);
}

async function typecheckHolds(command: string, context: TrialContext): Promise<boolean> {
  for (const side of ["reference", "base"] as const) {
    const { code, reported } = await runOwn(side, { command, format: "exit" }, context);
    if (code !== 0 || !reported) return false;
  }
  return true;
}

/** The suite and the typecheck, each only if it is green on both sides of the change. */
export async function soundChecks(
  seen: { before: CheckResult; after: CheckResult; test: Tried["test"]; isFlaky: boolean },
  context: TrialContext,
): Promise<Pick<Tried, "suite" | "typecheck" | "warnings">> {
  const { before, after, test, isFlaky } = seen;
  const runs = [before, after].map((result) => ({ result, tests: testsOf(result, test.format) }));
  const minTests = isFlaky ? null : minTestsOf(runs);
  const suite = minTests === null ? undefined : { ...test, minTests };
  const command = context.trial.toolchain.typecheck;
  const typecheck = command && await typecheckHolds(command, context) ? { command } : undefined;
  const warnings = [
    ...suite ? [] : [NO_SUITE],
    ...command && !typecheck ? [noTypecheck(command)] : [],
  ];
  return { suite, typecheck, warnings };
}
