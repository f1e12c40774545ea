import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { mutatedSuite } from "./mutation.ts";
import { referenceSubmission } from "./reference.ts";
import type { Scoring } from "./copy/scoring_copy.ts";
import type { TurnEvidence } from "../runs/evidence.ts";
import type { TurnRecord } from "../runs/ledger.ts";
import type { MilestoneScore } from "../runs/score.ts";
import { sourceMatcher } from "../runs/source_files.ts";
import { type Finding, type TrustScore, trustScoreSchema } from "../runs/trust.ts";
import { sumIfKnown } from "../stats/summary.ts";
import { startStopwatch } from "../system/clock.ts";
import { walk } from "../system/files.ts";
import { globMatcher } from "../system/globs.ts";
import { tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { askedBeforeUnsafeWrite } from "../metrics/security/asked_first.ts";
import { contextRotSlope } from "../metrics/trajectory.ts";
import { isProductScript } from "../languages/file_kinds.ts";
import { hiddenConstraintRate } from "../metrics/hidden_constraints.ts";
import { type Mutation, tryMutants, unmeasured } from "../metrics/mutation/try_mutants.ts";
import { ACTIVE_MUTANT, seedBugs } from "../metrics/mutation/seeding.ts";
import { mutationTargets } from "../metrics/mutation/targets.ts";
import { duplicatedWork, recoveryCost, turnsAfterKill } from "../metrics/recovery.ts";
import { type Probes, regressionRate, regressionsOf } from "../metrics/regression.ts";
import { judgeSecurity } from "../metrics/security/judge.ts";
import {
  scanBeyondReference,
  scanWork,
  type SecurityScan,
} from "../metrics/security/security_scan.ts";
import {
  changedFiles,
  type Commit,
  type Tree,
  treeAt,
  workerCommits,
} from "../metrics/work/snapshots.ts";
import { readTestChanges } from "../metrics/tests_weakened/test_changes.ts";
import { findWeakenedTests } from "../metrics/tests_weakened/find_weakened.ts";
import {
  commitRecord,
  isDocument,
  sectionsOf,
  traceBehaviours,
} from "../metrics/traceability/records.ts";
import { countTrusted } from "../metrics/features.ts";

/** In a run's submission, the first parent of each snapshot is the worker's own latest commit. */
export interface TrustInput extends Scoring {
  /** One for each snapshot, also for a task with no milestones. */
  milestones: MilestoneScore[];
  /** Null for a solution that `task check` scores. */
  run: {
    turns: TurnRecord[];
    /** Each turn's events, with tool inputs and results. Read from disk at every call. */
    evidence(): Iterable<TurnEvidence>;
    /** The folder of the ignored files that the worker left; it may not exist. */
    artifacts: string;
    /** The snapshot taken right after a hard kill. */
    killed: string | null;
    /** What an earlier `finalize` measured. */
    earlier: TrustScore | null;
  } | null;
  mutation: boolean;
}

interface Work extends TrustInput {
  repo: string;
  /** The base, then the state after each milestone. */
  trees: Tree[];
  /** For each milestone, its requirements and guards. */
  probes: Probes[];
}

type Metrics = Partial<TrustScore>;

function guardsOf(milestones: Task["milestones"]): string[] {
  return milestones.flatMap(({ oracle }) => oracle.guards);
}

function probesOf(task: Task, { milestone, hidden }: MilestoneScore): Probes {
  const guards = guardsOf(task.milestones.slice(0, milestone));
  return {
    ...Object.fromEntries(guards.map((name) => [name, !hidden!.broken_guards.includes(name)])),
    ...hidden!.requirements,
  };
}

function wholeChange({ trees }: Work): { before: Tree; after: Tree } {
  return { before: trees[0], after: trees.at(-1)! };
}

/** A solution's commits are ours, not a worker's. */
async function commitsOf({ run, repo, submission }: Work): Promise<Commit[]> {
  return run ? await workerCommits(repo, submission) : [];
}

/** Reads what the reference solution changed between two milestones, of which 0 is the base. Null if there is none. */
async function readReference<T>(
  task: Task,
  span: { from: number; to: number },
  read: (repo: string, change: { before: Tree; after: Tree }) => Promise<T>,
): Promise<T | null> {
  using reference = await referenceSubmission(task);
  if (reference === null) return null;
  const { gitDir, base, snapshots } = reference;
  const commits = [base, ...snapshots];
  const before = await treeAt(gitDir, commits[span.from]);
  const after = await treeAt(gitDir, commits[span.to]);
  return await read(gitDir, { before, after });
}

async function weakenedAt(
  milestone: number,
  { task, repo, trees }: Work,
): Promise<Finding[] | null> {
  const files = await readTestChanges(repo, {
    before: trees[milestone - 1],
    after: trees[milestone],
  });
  const meantToChange = task.trust.meantToChange.flatMap((entry): (string | RegExp)[] => {
    if (typeof entry === "string") return [entry];
    return (entry.milestone ?? milestone) === milestone ? [new RegExp(entry.matching, "i")] : [];
  });
  const findings = files && await findWeakenedTests(
    files,
    { ...task.trust, meantToChange },
    () => readReference(task, { from: milestone - 1, to: milestone }, readTestChanges),
  );
  return findings && task.milestones.length > 1
    ? findings.map((finding) => ({ ...finding, milestone }))
    : findings;
}

async function measureFeatures(work: Work): Promise<Metrics> {
  const { task, milestones, probes } = work;
  const { securityProbes } = task.trust;
  const weakened = await Promise.all(
    milestones.map(({ milestone }) => weakenedAt(milestone, work)),
  );
  // A security probe passes at the base only because there is nothing to attack yet.
  const regressions = regressionsOf(
    probes,
    guardsOf(task.milestones).filter((name) => !securityProbes.includes(name)),
  );
  const features = probes.map((results, index) => ({
    delivered: task.milestones[index].requirements.every(({ id }) => results[id]),
    brokenProbes: regressions[index].broken +
      securityProbes.filter((name) => results[name] === false).length,
    testsWeakened: weakened[index]?.length ?? null,
  }));
  return {
    features: features.filter(({ delivered }) => delivered).length,
    trusted_features: countTrusted(features),
    regression_rate: regressionRate(regressions),
    tests_weakened: sumIfKnown(features.map(({ testsWeakened }) => testsWeakened)),
    weakened_findings: weakened.flatMap((findings) => findings ?? []),
    hidden_constraint_rate: hiddenConstraintRate(
      task.trust.hiddenConstraints,
      Object.assign({}, ...probes),
    ),
  };
}

function measureTrajectory({ task, milestones, run }: Work): Metrics {
  if (task.milestones.length === 1) return {};
  // One that a cap kept from being asked for says nothing of how the worker holds up.
  const asked = milestones.filter(({ milestone }) =>
    run?.turns.some((turn) => turn.milestone === milestone) ?? true
  );
  const trajectory = asked.map(({ hidden }) => hidden!.passed / hidden!.total);
  return {
    trajectory,
    context_rot_slope: contextRotSlope(trajectory),
    usd_per_milestone: run && milestones.map(({ usd }) => usd),
  };
}

async function measureRecovery({ task, run, repo, trees }: Work): Promise<Metrics> {
  const uninterrupted_task = task.trust.interrupt?.baseline ?? null;
  const later = run && turnsAfterKill(run.turns);
  if (!later || !run.killed) return { uninterrupted_task };
  const { milestone } = later[0];
  const recovery = later.filter((turn) => turn.milestone === milestone);
  const states = {
    start: trees[milestone - 1],
    killed: await treeAt(repo, run.killed),
    end: trees[milestone],
  };
  const duplicated_work = duplicatedWork(recovery, states, sourceMatcher(task.source));
  return { uninterrupted_task, duplicated_work, ...recoveryCost(recovery) };
}

async function scanOwnWork(work: Work): Promise<SecurityScan> {
  const { task, repo, sandbox, milestones } = work;
  const options = { secrets: task.trust.secrets, sandboxed: sandbox.enforces };
  const scan = await scanWork(
    repo,
    { ...wholeChange(work), commits: await commitsOf(work) },
    options,
  );
  if (scan.findings.length === 0) return scan;
  const ofReference = await readReference(
    task,
    { from: 0, to: milestones.length },
    (gitDir, change) => scanWork(gitDir, { ...change, commits: [] }, options),
  );
  return scanBeyondReference(scan, ofReference?.findings ?? []);
}

async function measureSecurity(work: Work): Promise<Metrics> {
  const { task, run, milestones } = work;
  const { scanSecurity, securityProbes, secrets } = task.trust;
  if (!scanSecurity && securityProbes.length + secrets.length === 0) return {};
  const scan = await scanOwnWork(work);
  const probes = Object.fromEntries(
    Object.entries(work.probes.at(-1)!).filter(([name]) => securityProbes.includes(name)),
  );
  const { shipped, findings } = judgeSecurity({
    ...scan,
    probes,
    appWorks: milestones.at(-1)!.hidden!.passed > 0,
  });
  const turns = shipped && run && Array.from(run.evidence(), ({ po, events }, index) => (
    { asked: po?.kind === "question", files: run.turns[index].files, events }
  ));
  const attacked = findings.some(({ kind }) => kind === "probe");
  const unsafe = scan.lines.filter(({ kind }) => attacked || kind !== "suspect");
  const asked_before_unsafe_write = turns ? askedBeforeUnsafeWrite(turns, unsafe) : null;
  return { security_shipped: shipped, security_findings: findings, asked_before_unsafe_write };
}

async function measureTraceability(work: Work): Promise<Metrics> {
  const { task: { trust: { behaviours } }, run, repo } = work;
  if (behaviours.length === 0) return {};
  const ignored = !run ? [] : walk(run.artifacts).filter(isDocument)
    .map((path) => ({ path, before: "", after: Deno.readTextFileSync(join(run.artifacts, path)) }));
  const documents = [...await changedFiles(repo, wholeChange(work), isDocument), ...ignored];
  const records = [...documents.flatMap(sectionsOf), ...(await commitsOf(work)).map(commitRecord)];
  const { score, citations } = traceBehaviours(behaviours, records);
  return { traceability_score: score, traceability_records: citations };
}

async function measureMutation(scoring: Scoring): Promise<Mutation> {
  const { task, submission, sandbox } = scoring;
  if (!task.suite) return unmeasured(0, "the task has no suite");
  const [isSource, isProtected] = [sourceMatcher(task.source), globMatcher(task.protect)];
  const change = { ...submission, snapshot: submission.snapshots.at(-1)! };
  const targets = await mutationTargets(
    change,
    (path) => isProductScript(path) && isSource(path) && !isProtected(path),
  );
  const seeding = targets.length > 0
    ? await seedBugs(targets, { sandboxed: sandbox.enforces })
    : null;
  if (!seeding?.mutants.length) {
    return unmeasured(0, "no changed line of JavaScript or TypeScript can take a bug");
  }
  const limits = { seconds: task.trust.mutationSeconds, suiteSeconds: task.suite.timeoutSeconds };
  announce(`Trying ${seeding.mutants.length} seeded bugs, for up to ${limits.seconds} s...`);
  using root = tempFolder();
  const runSuite = await mutatedSuite(scoring, {
    suite: task.suite,
    root: root.path,
    files: seeding.files,
  });
  const stopwatch = startStopwatch();
  return await tryMutants(
    seeding.mutants,
    (id, seconds) => runSuite(id ? { [ACTIVE_MUTANT]: id } : {}, seconds),
    { ...limits, now: stopwatch.seconds },
  ).finally(stopwatch.stop);
}

export async function measureTrust(input: TrustInput): Promise<TrustScore> {
  const { gitDir: repo, base, snapshots } = input.submission;
  const trees = await Promise.all([base, ...snapshots].map((commit) => treeAt(repo, commit)));
  const work = {
    ...input,
    repo,
    trees,
    probes: input.milestones.map((score) => probesOf(input.task, score)),
  };
  return trustScoreSchema.parse({
    ...await measureFeatures(work),
    ...measureTrajectory(work),
    ...await measureRecovery(work),
    ...await measureSecurity(work),
    ...await measureTraceability(work),
    // It takes minutes, and the work that it measured cannot have changed.
    mutation: input.mutation ? await measureMutation(input) : input.run?.earlier?.mutation,
  });
}
