import { agentNamed } from "../agents/registry.ts";
import type { Bench } from "../bench/bench.ts";
import type { Settings } from "../bench/settings.ts";
import type { Task } from "../bench/task.ts";
import { measureMetrics } from "../metrics/measure.ts";
import { findImage } from "../sandbox/images.ts";
import { PreludeError } from "../sandbox/prelude.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { isBenchOf } from "../store/bench_name.ts";
import { classifyFailure } from "../store/failure.ts";
import type { TurnRecord } from "../store/ledger.ts";
import { FORMAT } from "../store/meta.ts";
import type { DriverRecord, Score } from "../store/score.ts";
import type { StoredMilestone } from "../store/stored_milestone.ts";
import type { StoredRun } from "../store/stored_run.ts";
import { FlowbenchError, UsageError } from "../system/errors.ts";
import { jsonText } from "../system/files.ts";
import { writeTogether } from "../system/write_together.ts";
import { engineFor } from "../workspace/image/find_engine.ts";
import { openBundle, type StoredWork } from "../workspace/snapshots/bundle.ts";
import { withFoundGuards } from "./checks/found_guards.ts";
import { harnessFault } from "./checks/harness_fault.ts";
import { configTitle } from "./config_title.ts";
import { metricContext } from "./metric_context.ts";
import { ledgerFields, writeLedger } from "./reaccount.ts";
import { milestoneScores } from "./score_solution.ts";
import { type Scored, scoreSubmission } from "./score_submission.ts";

/** The image of a run's container, if its task is judged by that. Throws if it is not at hand. */
async function storedState(run: StoredRun, task: Task): Promise<string | undefined> {
  if (!task.container?.whole) return undefined;
  const state = run.readDriver()?.state_image;
  const engine = await engineFor(task);
  if (state && await findImage(engine, state)) return state;
  const cause = state ? `${engine.program} does not have its image, ${state}` : "none was stored";
  throw new UsageError(
    `${run.folder} cannot be scored again here. ` +
      `${task.name} is judged by the container as the worker left it, and ${cause}.`,
  );
}

export interface ScoreOptions {
  bench: Bench;
  settings: Pick<Settings, "prices">;
  sandbox: BenchSandbox;
  signal?: AbortSignal;
  /** Metrics that run only on request, by name. */
  requestedMetrics?: readonly string[];
  /** The run's bundle, if the caller has it open already. */
  work?: StoredWork;
}

/** A damaged score is no obstacle to making a new one. */
export function earlierScore(run: StoredRun): Score | null {
  try {
    return run.readScore();
  } catch {
    return null;
  }
}

/** The task that a run was made on. Throws if the bench is another. */
export function taskOf({ folder, meta }: StoredRun, bench: Bench): Task {
  if (isBenchOf(meta, bench)) return bench.task(meta.task);
  throw new UsageError(
    `${folder} is a run of the bench "${meta.bench}", not of "${bench.name}". Give its --bench.`,
  );
}

function requireSameMilestones({ folder, meta }: StoredRun, { name, milestones }: Task): void {
  if (milestones.length === meta.milestones) return;
  throw new UsageError(
    `${folder} had ${meta.milestones} milestones, and ${name} now has ${milestones.length}.`,
  );
}

/** Each milestone gets the output of its checks, and the run's own folder that of the last. */
async function writeLogs(run: StoredRun, scored: readonly Scored[]): Promise<void> {
  const files: Record<string, string> = {};
  const add = (milestone: StoredMilestone, { logs }: Scored): void => {
    for (const [check, text] of Object.entries(logs)) files[milestone.logPath(check)] = text;
  };
  add(run.whole, scored.at(-1)!);
  for (const [index, milestone] of run.milestones.entries()) add(milestone, scored[index]);
  await writeTogether(files);
}

/** A fault of the harness voids a run, but never takes the place of a score that it already has. */
function voidedBy(fault: string, run: StoredRun): Partial<Score> {
  if (earlierScore(run)?.status === "scored") {
    throw new FlowbenchError(`${run.folder} keeps its earlier score, since ${fault}`);
  }
  return { status: "invalid", cause: `${fault}\nMend that, then \`flowbench finalize\` this run.` };
}

/** The fields of the score that come from the checks and the metrics. */
async function scoreWork(
  run: StoredRun,
  { driver, turns }: { driver: DriverRecord; turns: TurnRecord[] },
  options: ScoreOptions,
): Promise<Partial<Score>> {
  const { bench, sandbox, signal } = options;
  requireSameMilestones(run, taskOf(run, bench));
  const task = await withFoundGuards(taskOf(run, bench), options);
  using opened = options.work ? null : await openBundle(run, task);
  const submission = { ...options.work ?? opened!, state: await storedState(run, task) };
  const { network, hosts = [] } = run.meta.conditions;
  const scoring = {
    task,
    submission,
    sandbox,
    signal,
    network: { sealed: Boolean(network), hosts },
  };
  const scored = await scoreSubmission(scoring, { confirm: true });

  const fault = await harnessFault(scoring, scored);
  const voided = fault && voidedBy(fault, run);
  await writeLogs(run, scored);
  if (voided) return voided;

  const milestones = milestoneScores(scored, turns);
  const config = bench.configs.find(({ name }) => name === run.meta.config) ?? null;
  const context = await metricContext(scoring, {
    scored,
    milestones,
    run: {
      stored: run,
      turns,
      config,
      killedAt: submission.killed,
      earlierScore: earlierScore(run),
    },
  });
  const { trust, conformance } = await measureMetrics(context, options.requestedMetrics);
  // Ctrl-C also stops git and the checks, and what they then leave is no score.
  signal?.throwIfAborted();
  const { passed, hidden, suite, typecheck } = scored.at(-1)!;
  return {
    passed,
    hidden,
    suite,
    typecheck,
    labels: task.labels,
    config_title: config
      ? configTitle(config, { bench, agent: agentNamed(run.meta.agent) })
      : earlierScore(run)?.config_title,
    task_title: task.title || undefined,
    oracle_hash: task.hashes.oracle,
    flags: [...new Set([...driver.flags, ...scored.flatMap(({ flags }) => flags)])],
    milestones: milestones.length > 1 ? milestones : [],
    trust,
    conformance,
  };
}

/** Writes the ledger and the checks' logs of a run whose turns have ended, and gives its score. */
export async function deriveScore(run: StoredRun, options: ScoreOptions): Promise<Score> {
  const { meta } = run;
  const driver = run.readDriver() as DriverRecord;
  const turns = await writeLedger(run, options.settings.prices);
  const withoutChecks: Score = {
    format: FORMAT,
    task: meta.task,
    config: meta.config,
    arm: meta.arm,
    rep: meta.rep,
    rehearsal: meta.rehearsal,
    status: driver.status,
    cause: driver.cause,
    passed: null,
    hidden: null,
    suite: null,
    typecheck: null,
    failure: null,
    labels: [],
    oracle_hash: null,
    ...ledgerFields(turns, { meta, skipped: driver.skipped_stages }),
    end_reason: driver.end_reason,
    caps: driver.caps,
    isolation: meta.isolation,
    flags: driver.flags,
    refused_hosts: driver.refused_hosts,
    milestones: [],
    trust: null,
    conformance: [],
  };
  if (driver.status !== "scored") return withoutChecks;
  const score = {
    ...withoutChecks,
    ...await scoreWork(run, { driver, turns }, options).catch((error) => {
      if (error instanceof PreludeError) return voidedBy(error.message, run);
      throw error;
    }),
  };
  return { ...score, failure: classifyFailure(run, score) };
}

/** With this the run is finished. */
export async function storeScore(run: StoredRun, score: Score): Promise<Score> {
  await writeTogether({ [run.paths.score]: jsonText(score) });
  return score;
}
