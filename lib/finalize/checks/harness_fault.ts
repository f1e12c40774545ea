import { join } from "@std/path";
import { oracleFiles, type Task } from "../../bench/task.ts";
import { git } from "../../system/git/git.ts";
import { lastLines } from "../../system/shell.ts";
import type { Submission } from "../../workspace/solutions.ts";
import { referenceSubmission } from "../reference.ts";
import { type CheckResult, missingProgram } from "./run_check.ts";
import { type Scored, scoreMilestone } from "../score_submission.ts";
import { changedMentions, type Scoring } from "../copy/scoring_copy.ts";
import { isSandboxError } from "../../sandbox/registry.ts";

/** The commands and scripts of a task's checks. */
function textOfChecks({ root, suite, typecheck, milestones }: Task): string {
  const hidden = milestones.flatMap(({ oracle }) => oracleFiles(root, oracle.files)).map((path) =>
    join(root, path)
  );
  return [
    ...[suite, typecheck, ...milestones.map(({ oracle }) => oracle)].map((check) => check?.command),
    ...[
      ...hidden,
      ...milestones.flatMap(({ oracle }) => Object.values(oracle.verifier?.files ?? {})),
    ].map((path) => Deno.readTextFileSync(path)),
  ].join("\n");
}

/**
 * A script that the worker should have written, or a program that only its own code calls, is its
 * own fault.
 */
async function couldNotStart(
  { code, log }: CheckResult,
  { task, submission }: Scoring,
): Promise<boolean> {
  if (isSandboxError(log.split("\n")[1] ?? "")) return true;
  if (code !== 126 && code !== 127) return false;
  const program = missingProgram(log);
  if (program === null || task.setup?.folders.some((folder) => program.includes(`${folder}/`))) {
    return true;
  }
  if (program.includes("/")) {
    if (task.container?.whole) return false;
    return program.startsWith("/") && !program.includes(`${task.container?.workdir ?? "/app"}/`);
  }
  if (textOfChecks(task).split(/[^\w.+-]+/).includes(program)) return true;
  return (await changedMentions(program, { submission, snapshot: submission.snapshots.at(-1)! }))
    .length === 0;
}

function checksOf({ results }: Scored): CheckResult[] {
  return [...results.oracles, results.suite, results.typecheck].flatMap((result) => result ?? []);
}

function silentCheck(scored: Scored): CheckResult | undefined {
  return checksOf(scored).find(({ reported }) => !reported);
}

/** All that a score holds against the work, each with the log that shows it. */
function failuresOf({ hidden, suite, typecheck, logs }: Scored): Map<string, string> {
  const requirements = Object.entries(hidden?.requirements ?? {}).filter(([, held]) => !held);
  const inOracle = [...requirements.map(([id]) => id), ...hidden?.broken_guards ?? []];
  const failures = new Map(inOracle.map((name) => [name, logs.hidden]));
  if (suite?.green === false) failures.set("the suite", logs.suite);
  if (typecheck === false) failures.set("the typecheck", logs.typecheck);
  return failures;
}

async function isUntouched({ gitDir, base, snapshots, state }: Submission): Promise<boolean> {
  if (state) return false;
  return await git(gitDir, ["diff-tree", "--name-only", base, snapshots.at(-1)!]) === "";
}

/** With no reference to compare with, only the way in which a check ended can clear the worker. */
async function evidentFault(scored: Scored, scoring: Scoring): Promise<string | null> {
  const starved = checksOf(scored).find(({ cutShort }) => cutShort === "ran out of disk");
  if (starved) {
    return `a check ran out of disk twice. Point TMPDIR at a folder with room.\n${
      lastLines(starved.log)
    }`;
  }
  const troubles = checksOf(scored).flatMap(({ networkTroubles = [] }) => networkTroubles);
  if (troubles.length > 0) {
    return `${
      troubles.join(", and ")
    }. Check the network, and add any host that it needs to "hosts".`;
  }
  const silent = silentCheck(scored);
  if (!silent || !await couldNotStart(silent, scoring)) return null;
  return `a check could not start:\n${lastLines(silent.log)}`;
}

function sharedFault(scored: Scored, control: Scored): string | null {
  const ofWorker = failuresOf(scored);
  const shared = [...failuresOf(control)].filter(([name]) => ofWorker.has(name));
  if (shared.length === 0) return null;
  const names = shared.slice(0, 5).map(([name]) => name).join(", ");
  const log = silentCheck(control)?.log ?? shared[0][1];
  return `the reference solution fails the checks here too (${names}):\n${lastLines(log)}`;
}

/**
 * Broken worker code and a broken machine look alike. So the reference solution is scored beside
 * each milestone that failed, every time, since a machine can break between two runs.
 * Returns the cause if the fault is not the worker's.
 */
export async function harnessFault(
  scoring: Scoring,
  scores: readonly Scored[],
): Promise<string | null> {
  if (scores.every(({ passed }) => passed)) return null;
  // Doing nothing fails on any machine.
  if (!scores.some(silentCheck) && await isUntouched(scoring.submission)) return null;
  using reference = await referenceSubmission(scoring.task);
  for (const [index, scored] of scores.entries()) {
    if (scored.passed) continue;
    const confirming = { earlier: scores.slice(0, index) };
    const control = reference &&
      await scoreMilestone({ ...scoring, submission: reference }, index + 1, confirming);
    const fault = control ? sharedFault(scored, control) : await evidentFault(scored, scoring);
    if (fault) return fault;
  }
  return null;
}
