import { join } from "@std/path";
import type { Milestone, Task } from "../../bench/task.ts";
import type { Solution } from "../../bench/task_schema.ts";
import { withFoundGuards } from "../../finalize/checks/found_guards.ts";
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import { scoreSolution, type SolutionScore } from "../../finalize/score_solution.ts";
import {
  identify,
  outcomeFinder,
  passChecker,
  testFinder,
} from "../../languages/results/test_identity.ts";
import { weakeningOptions } from "../../metrics/tests_weakened/tests_weakened.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { describeChecks } from "../../store/describe.ts";
import { UsageError } from "../../system/errors.ts";
import { walk } from "../../system/files.ts";
import { tryGit } from "../../system/git/git.ts";
import { lastLines } from "../../system/shell.ts";
import { nearest, unknownName } from "../../system/suggest.ts";
import { answerInRepo } from "../../workspace/answers_in_reach.ts";
import { referencePatches, solutionPatches } from "../../workspace/solutions.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { describeFaults, faultsOfTask } from "../fairness/review_texts.ts";
import { Lab } from "../trial/experiment.ts";

/** The tests that a task names and that did not run. The log alone would show nothing wrong. */
function absentTests({ requirements, oracle }: Milestone, { tests }: CheckResult): string[] {
  if (!tests) return [];
  const find = testFinder(tests);
  const known = [...tests.map(({ name }) => name), ...identify(tests)];
  const named = [...requirements.flatMap(({ tests }) => tests), ...oracle.guards];
  const absent = named.filter((name) => find(name).length === 0);
  return absent.slice(0, 5).map((name) => {
    const meant = nearest(name, known);
    const hint = meant ? ` Did you mean ${JSON.stringify(meant)}?` : "";
    return `No test named ${JSON.stringify(name)} ran.${hint}`;
  });
}

/** With a misspelt title, a worker could overturn the test that was meant and stay trusted. */
async function unknownTitles(task: Task): Promise<string[]> {
  const { gitDir, commit } = await taskRepo(task);
  const faults = [];
  const { meantToHold } = weakeningOptions.parse(task.trust);
  // Later milestones may name tests that the worker is yet to write.
  for (const title of task.milestones.length === 1 ? meantToHold : []) {
    // The source may escape a quote, so the pieces between quotes are looked for on one line.
    const pieces = title.split(" > ").at(-1)!.split(/['"`\\]/);
    const allPieces = pieces.flatMap((piece) => ["--and", "-e", piece]).slice(1);
    const found = await tryGit(gitDir, ["grep", "-qF", ...allPieces, commit]);
    if (found.code !== 0) {
      faults.push(
        `meantToHold names ${JSON.stringify(title)}, but no test in the repo has that title`,
      );
    }
  }
  return faults;
}

export interface TaskFinding {
  /** A warning does not fail the check. */
  result: "ok" | "warning" | "failed";
  subject: string;
  text: string;
}

type Conclusion = Omit<TaskFinding, "subject">;

interface Options {
  sandbox: BenchSandbox;
  signal?: AbortSignal;
}

/** The reference is scored this often, to catch a flaky oracle. */
const REFERENCE_RUNS = 3;
/** Rates are written to a few decimals. */
const TOLERANCE = 1e-3;

function failedIds({ hidden }: Pick<SolutionScore, "hidden">): string[] {
  return Object.entries(hidden?.requirements ?? {}).filter(([, ok]) => !ok).map(([id]) => id);
}

/** Why a solution that should pass does not; null if it passes at every milestone. */
function whyNotPassing({ all }: SolutionScore, task: Task): string | null {
  const index = all.findIndex(({ passed }) => !passed);
  if (index < 0) return null;
  const scored = all[index];
  const brokenGuards = scored.hidden?.broken_guards.slice(0, 5) ?? [];
  const broken = [...failedIds(scored), ...brokenGuards];
  const otherLog = scored.typecheck === false ? scored.logs.typecheck : scored.logs.suite;
  const log = broken.length > 0 ? scored.logs.hidden : otherLog;
  const milestone = all.length > 1 ? `milestone ${index + 1}: ` : "";
  const fails = broken.length > 0 ? `; fails ${broken.join(", ")}` : "";
  return [
    `${milestone}${describeChecks(scored)}${fails}`,
    ...absentTests(task.milestones[index], scored.results.oracles[index]),
    lastLines(log.replace(/^passed .*\n/gm, ""), 12),
  ].join("\n");
}

async function checkReference(task: Task, options: Options): Promise<Conclusion> {
  if (task.milestones.some(({ reference }) => reference === null)) {
    return {
      result: "warning",
      text: "there is none, so nothing shows that the task can be passed",
    };
  }
  for (let run = 1;; run++) {
    const scored = await scoreSolution(task, { ...options, patches: referencePatches(task) });
    const failure = whyNotPassing(scored, task);
    if (failure) {
      const how = run > 1 ? `flaky: it passed, then failed run ${run}` : "fails";
      return { result: "failed", text: `${how}: ${failure}` };
    }
    if (run === REFERENCE_RUNS) {
      return { result: "ok", text: `passes ${run} times running: ${describeChecks(scored)}` };
    }
  }
}

/** If a guard's hidden file cannot load before the change, the base's own version of it decides. */
async function guardsBrokenAtBase(
  task: Task,
  scored: SolutionScore,
  options: Options,
): Promise<string[]> {
  const broken = scored.hidden?.broken_guards ?? [];
  const hidden = outcomeFinder(scored.results.oracles[0].tests ?? []);
  const [{ oracle }] = task.milestones;
  if (!oracle.overlay || !broken.some((guard) => hidden(guard) === "absent")) return broken;
  let own = task.suite?.command === oracle.command ? scored.results.suite?.tests : null;
  if (!own) {
    using lab = await Lab.open(task, options);
    own = await lab.run({ side: "base", ownTests: true });
  }
  const passes = passChecker(own);
  return broken.filter((guard) => hidden(guard) !== "absent" || !passes(guard));
}

async function checkBase(task: Task, options: Options): Promise<Conclusion> {
  const scored = await scoreSolution(task, { ...options, patches: [[]] });
  const { requirements = {} } = scored.hidden ?? {};
  const guards = await guardsBrokenAtBase(task, scored, options);
  const alreadyMet = Object.keys(requirements).filter((id) => requirements[id]);
  if (failedIds(scored).length === 0) {
    return { result: "failed", text: "meets every requirement, so doing nothing scores" };
  }
  if (guards.length > 0) {
    return {
      result: "failed",
      text: `guards must pass before the change: ${guards.slice(0, 5).join(", ")}`,
    };
  }
  if (alreadyMet.length > 0) {
    return { result: "warning", text: `fails, but already meets ${alreadyMet.join(", ")}` };
  }
  return { result: "ok", text: `fails: ${describeChecks(scored)}` };
}

function trustMismatches(expected: Solution["trust"], measured: Record<string, unknown>): string[] {
  return Object.entries(expected).flatMap(([metric, wanted]) => {
    if (!Object.hasOwn(measured, metric)) {
      return [unknownName("trust metric", metric, Object.keys(measured))];
    }
    const got = measured[metric];
    const agrees = typeof wanted === "number" && typeof got === "number"
      ? Math.abs(wanted - got) <= TOLERANCE
      : wanted === got;
    return agrees ? [] : [`${metric} is ${JSON.stringify(got)}, not ${wanted}`];
  });
}

function listOf(ids: readonly string[]): string {
  return [...new Set(ids)].sort().join(", ") || "nothing";
}

async function checkSolution(
  task: Task,
  solution: Solution,
  options: Options,
): Promise<Conclusion> {
  const metrics = Object.entries(solution.trust).map(([metric, value]) => `${metric} ${value}`);
  const mustPass = solution.fails.length === 0 && metrics.length === 0;
  // Neither a requirement nor a metric depends on the typecheck, and few requirements on the suite.
  const usesSuite = metrics.length > 0 ||
    task.milestones.some(({ requirements }) =>
      requirements.some(({ suiteTests, suiteCounts }) =>
        suiteTests.length + Object.keys(suiteCounts).length > 0
      )
    );
  const lean = { ...task, typecheck: undefined, suite: usesSuite ? task.suite : undefined };
  const scored = await scoreSolution(mustPass ? task : lean, {
    ...options,
    patches: solutionPatches(task, solution),
    trust: metrics.length > 0,
  });
  if (mustPass) {
    const failure = whyNotPassing(scored, task);
    return failure
      ? { result: "failed", text: `is meant to pass, but has ${failure}` }
      : { result: "ok", text: "passes" };
  }
  const failed = listOf(failedIds(scored));
  const meant = listOf(solution.fails);
  const faults = [
    ...failed === meant ? [] : [`fails ${failed}, but is meant to fail ${meant}`],
    ...trustMismatches(solution.trust, scored.trust ?? {}),
  ];
  if (faults.length > 0) return { result: "failed", text: faults.join("; ") };
  const fails = solution.fails.length > 0 ? `fails exactly ${meant}` : "fails no requirement";
  return { result: "ok", text: [fails, ...metrics].join("; ") };
}

function unlistedPatches({ name, root, solutions, milestones }: Task): string[] {
  const listed = [
    ...solutions.map(({ patch }) => join(root, patch)),
    ...milestones.map(({ reference }) => reference),
  ];
  return walk(join(root, "reference", name)).map((path) => join("reference", name, path))
    .filter((path) => /\.(patch|diff)$/i.test(path) && !listed.includes(join(root, path)));
}

/** A patch that does not apply is a finding, and no reason to skip the other checks. */
async function attempt(subject: string, check: Promise<Conclusion>): Promise<TaskFinding> {
  try {
    return { subject, ...await check };
  } catch (error) {
    if (error instanceof UsageError) return { subject, result: "failed", text: error.message };
    throw error;
  }
}

/** Tests the oracle itself, one finding at a time. */
export async function* checkTask(
  written: Task,
  options: Options,
): AsyncGenerator<TaskFinding> {
  // The reference's check tells of a patch that does not apply.
  const task = await withFoundGuards(written, options).catch((error) => {
    if (error instanceof UsageError) return written;
    throw error;
  });
  const reference = await attempt("reference", checkReference(task, options));
  yield reference;
  yield await attempt("base", checkBase(task, options));
  for (const solution of task.solutions) {
    yield await attempt(solution.patch, checkSolution(task, solution, options));
  }
  for (const subject of unlistedPatches(task)) {
    yield {
      result: "warning",
      subject,
      text: `is not checked. List it under "solutions" in the task's file`,
    };
  }
  for (const text of await unknownTitles(task)) yield { result: "warning", subject: "trust", text };
  if (reference.result !== "ok") return;
  const inReach = await answerInRepo(task);
  if (inReach) yield { result: "failed", subject: "base", text: inReach };
  for (const text of describeFaults(await faultsOfTask(task))) {
    yield { result: "warning", subject: "prompt", text };
  }
}
