import type { Milestone, Task } from "../../bench/task.ts";
import type { Requirement } from "../../bench/task_schema.ts";
import type { MilestoneScore } from "../../store/score.ts";
import type { CheckResult } from "./run_check.ts";
import { passChecker } from "../../languages/results/test_identity.ts";

export type Checks = Pick<MilestoneScore, "passed" | "hidden" | "suite" | "typecheck">;

export interface CheckResults {
  suite: CheckResult | null;
  typecheck: CheckResult | null;
  /** One for each milestone so far. */
  oracles: CheckResult[];
}

function succeeded(result: CheckResult): boolean {
  return result.code === 0 && result.reported;
}

function judgeSuite(result: CheckResult, task: Task): Checks["suite"] {
  if (task.suite?.format === "exit") {
    return { passed: Number(succeeded(result)), total: 1, green: succeeded(result) };
  }
  const tests = result.tests ?? [];
  const passed = tests.filter(({ outcome }) => outcome === "passed").length;
  const green = succeeded(result) && passed >= (task.suite?.minTests ?? 1) &&
    !tests.some(({ outcome }) => outcome === "failed");
  return { passed, total: tests.length, green };
}

function requirementChecker(
  oracle: CheckResult,
  suite: CheckResult | null,
): (requirement: Requirement) => boolean {
  const [inOracle, inSuite] = [passChecker(oracle.tests ?? []), passChecker(suite?.tests ?? [])];
  const passing = (suite?.tests ?? []).filter(({ outcome }) => outcome === "passed");
  const passingIn = (place: string): number =>
    passing.filter(({ file, group, className }) => [file, group, className].includes(place)).length;
  return ({ tests, suiteTests, suiteCounts }) =>
    (tests.length > 0 ? tests.every(inOracle) : succeeded(oracle)) && suiteTests.every(inSuite) &&
    Object.entries(suiteCounts).every(([file, least]) => passingIn(file) >= least);
}

/** Judges the last of `milestones`, by its requirements and the earlier ones still in force. */
export function judge(
  results: CheckResults,
  context: { task: Task; milestones: readonly Milestone[] },
): Checks {
  const { task, milestones } = context;
  const superseded = milestones.flatMap((milestone) => milestone.supersedes);
  const judged = milestones.flatMap((milestone, index) => {
    const holds = requirementChecker(results.oracles[index], results.suite);
    return milestone.requirements.filter(({ id }) => !superseded.includes(id))
      .map((requirement) => ({ ...requirement, ok: holds(requirement) }));
  });
  const hidden = {
    passed: judged.filter(({ ok }) => ok).length,
    total: judged.length,
    requirements: Object.fromEntries(judged.map(({ id, ok }) => [id, ok])),
    titles: Object.fromEntries(judged.map(({ id, title }) => [id, title])),
    broken_guards: milestones.flatMap(({ oracle }, index) => {
      const holds = passChecker(results.oracles[index].tests ?? []);
      return oracle.guards.filter((guard) => !holds(guard));
    }),
    ...results.oracles[0].verifier && { verifier: results.oracles[0].verifier },
  };
  const suite = results.suite && judgeSuite(results.suite, task);
  const typecheck = results.typecheck && succeeded(results.typecheck);
  const oracleHolds = hidden.passed === hidden.total && hidden.broken_guards.length === 0;
  const passed = oracleHolds && suite?.green !== false && typecheck !== false;
  return { passed, hidden, suite, typecheck };
}
