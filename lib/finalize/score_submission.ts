import type { Milestone } from "../bench/task.ts";
import type { CheckSpec } from "../bench/task_schema.ts";
import { inLanes } from "../system/concurrency.ts";
import {
  confirmCheck,
  type Doubts,
  oracleDoubts,
  SUITE_DOUBTS,
  TYPECHECK_DOUBTS,
} from "./checks/confirm.ts";
import { crossCheck } from "./checks/cross_check.ts";
import { hintsAtFailure } from "./checks/failure_hints.ts";
import { type CheckResults, type Checks, judge } from "./checks/judge.ts";
import { judgeWithOwnConfig } from "./checks/own_config.ts";
import { type CheckResult, type CheckTarget, runCheck } from "./checks/run_check.ts";
import { runVerifier } from "./checks/run_verifier.ts";
import { ownConfigFlags } from "./copy/overwrites.ts";
import type { Scoring } from "./copy/scoring_copy.ts";
import { snapshotDependencies } from "./copy/snapshot_dependencies.ts";

export interface Scored extends Checks {
  logs: { suite: string; typecheck: string; hidden: string };
  flags: string[];
  results: CheckResults;
}

/**
 * More than one a core only slows the longest.
 * Without bubblewrap they share one loopback, where ports could clash.
 */
function checksAtOnce({ sandbox }: Scoring): number {
  return sandbox.ownLoopback ? navigator.hardwareConcurrency : 1;
}

/**
 * Without it each check runs once, which shows a task's author the flakiness that a score forgives.
 */
export interface Confirming {
  /** The scores of the milestones before. */
  earlier: readonly Scored[];
}

function heldRequirements(scores: readonly Scored[]): string[] {
  const results = scores.flatMap(({ hidden }) => Object.entries(hidden?.requirements ?? {}));
  return results.filter(([, held]) => held).map(([id]) => id);
}

/** Runs the checks of milestone `number`, side by side, on the submission's snapshot for it. */
export async function scoreMilestone(
  scoring: Scoring,
  number: number,
  confirming?: Confirming,
): Promise<Scored> {
  const { task, submission } = scoring;
  const snapshot = submission.snapshots[number - 1];
  const { dependencies, flags, blocked } = await snapshotDependencies(scoring, snapshot);
  const milestones = task.milestones.slice(0, number);
  const target: CheckTarget = { ...scoring, snapshot, dependencies };
  const check = async (
    spec: CheckSpec | Milestone["oracle"] | undefined,
    { doubts, on }: { doubts: Doubts; on: CheckTarget },
  ): Promise<CheckResult | null> => {
    if (!spec) return null;
    const verifier = "verifier" in spec && spec.verifier;
    const once = (): Promise<CheckResult> =>
      verifier ? runVerifier(verifier, spec, on) : runCheck(spec, on);
    if (!confirming) return await once();
    const confirmed = await confirmCheck(once, doubts);
    flags.push(...confirmed.flags);
    return confirmed.result;
  };
  const history = {
    task,
    heldBefore: heldRequirements(confirming?.earlier ?? []),
    superseded: milestones.flatMap(({ supersedes }) => supersedes),
  };
  const oracleChecks = (on: CheckTarget): (() => Promise<CheckResult>)[] =>
    milestones.map((milestone) => async () =>
      (await check(milestone.oracle, { doubts: oracleDoubts(milestone, history), on }))!
    );
  const [suite, typecheck, ...oracles] = await inLanes(checksAtOnce(scoring), [
    () => check(task.suite, { doubts: SUITE_DOUBTS, on: target }),
    () => check(task.typecheck, { doubts: TYPECHECK_DOUBTS, on: target }),
    ...oracleChecks(target),
  ]);
  const first = { suite, typecheck, oracles: oracles as CheckResult[] };
  const second = await judgeWithOwnConfig(
    { target, milestones, results: first },
    (on) => inLanes(checksAtOnce(scoring), oracleChecks(on)),
  );
  const results = { ...first, oracles: second?.oracles ?? first.oracles };
  flags.push(...results.oracles.flatMap(({ networkTroubles = [] }) => networkTroubles));
  if (task.container?.image && oracles[0]?.verifier?.runner === "sandbox") {
    flags.push(`verified with this machine's tools, not in ${task.container.image}`);
  }
  const crossChecked = await crossCheck(judge(results, { task, milestones }), {
    target: second?.target ?? target,
    milestones,
    oracles: results.oracles,
  });
  const { checks } = crossChecked;
  flags.push(...crossChecked.flags, ...second ? [second.flag] : []);
  const none = "This task has none.\n";
  const logs = {
    suite: suite?.log ?? none,
    typecheck: typecheck?.log ?? none,
    hidden: [...results.oracles.map(({ log }) => log), ...crossChecked.logs].join("\n"),
  };
  if (!checks.passed && blocked) throw blocked;
  if (checks.passed) flags.push(...await ownConfigFlags({ task, submission, snapshot }));
  else flags.push(...await hintsAtFailure(scoring, { snapshot, logs: Object.values(logs) }));
  return { ...checks, logs, flags, results };
}

export async function scoreSubmission(
  scoring: Scoring,
  { confirm = false } = {},
): Promise<Scored[]> {
  const scored: Scored[] = [];
  for (let number = 1; number <= scoring.submission.snapshots.length; number++) {
    scored.push(await scoreMilestone(scoring, number, confirm ? { earlier: scored } : undefined));
  }
  return scored;
}
