// How a commit's tests are best run and read, found by trying.

import { parseTap } from "../../languages/results/test_report.ts";
import { count } from "../../system/collections.ts";
import { type ChangedTests, holdAllNewTests, runChangedFiles } from "./changed_tests.ts";
import { Lab, testsOf } from "./experiment.ts";
import { ownSuite, type TrialContext } from "./own_checks.ts";
import { type Trial, withTest } from "./trial.ts";
import { unrunIn } from "./unrun_tests.ts";

/** A runner that we do not know may still print TAP. Its tests can then be told apart. */
export async function readAsTapIfPrinted(trial: Trial, lab: Lab): Promise<Trial> {
  if (!trial.mayBeTap || trial.toolchain.test.format !== "exit") return trial;
  const { log } = await ownSuite("reference", { trial, lab });
  const printsTap = /^1\.\.[1-9]/m.test(log) && Boolean(await parseTap(log));
  return printsTap ? withTest(trial, { ...trial.toolchain.test, format: "tap" }) : trial;
}

export interface Chosen {
  trial: Trial;
  changed: ChangedTests;
  /** The changed test files will do, so the whole suite need not run. */
  isNarrow: boolean;
}

/** Takes another of the toolchain's ways to run the tests, if the usual one leaves some unpassed. */
export async function chooseTests({ trial: usual, lab }: TrialContext): Promise<Chosen> {
  let best: Chosen & { passed: number } | undefined;
  for (const way of [{}, ...usual.toolchain.otherTests ?? []]) {
    const trial = { ...usual, toolchain: { ...usual.toolchain, ...way } };
    const context = { trial, lab };
    const changed = await runChangedFiles(context);
    const isNarrow = trial.defersSuite && changed.run !== undefined &&
      await holdAllNewTests(changed, context);
    const tests = isNarrow
      ? changed.tests
      : testsOf(await ownSuite("reference", context), trial.toolchain.test.format);
    const passed = count(tests, ({ outcome }) => outcome === "passed");
    if (!best || passed > best.passed) best = { trial, changed, isNarrow, passed };
    const fails = passed === 0 || tests.some(({ outcome }) => outcome === "failed");
    if (!fails && (await unrunIn(tests, trial)).length === 0) break;
  }
  return best!;
}
