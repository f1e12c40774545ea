// A commit's own suite and typecheck give the same result whichever change it is a side of.
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import type { TestRun } from "../../languages/toolchain.ts";
import { type Lab, type Side, testsOf } from "./experiment.ts";
import type { Trial, Tried } from "./trial.ts";

export interface TrialContext {
  trial: Trial;
  lab: Lab;
}

export interface OwnResult extends CheckResult {
  seconds: number;
}

function runOwn(side: Side, check: TestRun, { trial, lab }: TrialContext): Promise<OwnResult> {
  const commit = side === "base" ? trial.change.base : trial.change.commit;
  // These two differ from change to change, and do not bear on a commit's own checks.
  const { repo: _repo, protect: _protect, ...conditions } = trial.known;
  const { command, format } = check;
  const key = [commit, command, format, conditions, trial.toolchain.setup ?? null];
  return trial.shared.once(key, async () => {
    const startedAt = Date.now();
    const result = await lab.check({ side, ownTests: true, command, format });
    return { ...result, seconds: Math.ceil((Date.now() - startedAt) / 1000) };
  });
}

/** The whole suite of one side, as that commit has it. */
export function ownSuite(side: Side, context: TrialContext): Promise<OwnResult> {
  return runOwn(side, context.trial.toolchain.test, context);
}

async function typecheckHolds(command: string, context: TrialContext): Promise<boolean> {
  for (const side of ["reference", "base"] as const) {
    const { code, reported } = await runOwn(side, { command, format: "exit" }, context);
    if (code !== 0 || !reported) return false;
  }
  return true;
}

/** How many tests pass in a green suite. Zero if it is not green. */
function greenTests(result: CheckResult, { format }: TestRun): number {
  const outcomes = testsOf(result, format).map(({ outcome }) => outcome);
  const isGreen = result.reported && result.code === 0 && !outcomes.includes("failed");
  return isGreen ? outcomes.filter((outcome) => outcome === "passed").length : 0;
}

/** The suite and the typecheck, each only if it is green on both sides of the change. */
export async function soundChecks(
  seen: { before: CheckResult; after: CheckResult; test: Tried["test"]; isFlaky: boolean },
  context: TrialContext,
): Promise<Pick<Tried, "suite" | "typecheck" | "warnings">> {
  const { before, after, test, isFlaky } = seen;
  const fewest = Math.min(greenTests(before, test), greenTests(after, test));
  // A worker may merge tests, but not empty the suite.
  const suite = fewest > 0 && !isFlaky ? { ...test, minTests: Math.ceil(fewest / 2) } : undefined;
  const command = context.trial.toolchain.typecheck;
  const typecheck = command && await typecheckHolds(command, context) ? { command } : undefined;
  const warnings = [];
  if (!suite) {
    warnings.push(
      "the suite is not always green on both sides of the change, so the task has none. " +
        "The guards stand in for it.",
    );
  }
  if (command && !typecheck) {
    warnings.push(`\`${command}\` fails here, so the task has no typecheck.`);
  }
  return { suite, typecheck, warnings };
}
