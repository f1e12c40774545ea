import { join } from "@std/path";
import { openBundle } from "./work/bundle.ts";
import { harnessFault } from "./checks/harness_fault.ts";
import { type Scored, scoreSubmission } from "./score_submission.ts";
import type { TurnRecord } from "../runs/ledger.ts";
import { FORMAT, type Meta } from "../runs/meta.ts";
import { milestoneFolders, readMeta, readScore } from "../runs/run_folder.ts";
import type { DriverRecord, Score } from "../runs/score.ts";
import { FlowbenchError, UsageError } from "../system/errors.ts";
import { jsonText } from "../system/files.ts";
import { writeTogether } from "../system/write_together.ts";
import type { Bench } from "../bench/bench.ts";
import type { Settings } from "../bench/settings.ts";
import type { BenchSandbox } from "../workspace/bench_sandbox.ts";
import { ledgerFields, readDriver, writeLedger } from "./reaccount.ts";
import { milestoneScores } from "./score_solution.ts";
import { measureMetrics } from "../metrics/measure.ts";
import { metricContext } from "./metric_context.ts";
import { StoredRun } from "../runs/stored_run.ts";

export interface ScoreOptions {
  bench: Bench;
  settings: Pick<Settings, "prices">;
  sandbox: BenchSandbox;
  signal?: AbortSignal;
  /** Metrics that run only on request, by name. */
  requestedMetrics?: readonly string[];
}

interface Run {
  folder: string;
  meta: Meta;
  driver: DriverRecord;
  turns: TurnRecord[];
}

/** A damaged score is no obstacle to making a new one. */
export function earlierScore(folder: string): Score | null {
  try {
    return readScore(folder);
  } catch {
    return null;
  }
}

function logFiles(folder: string, { logs }: Scored): Record<string, string> {
  return Object.fromEntries(
    Object.entries(logs).map(([name, text]) => [join(folder, `${name}.txt`), text]),
  );
}

export function requireOwnBench(folder: string, meta: Meta, bench: Bench): void {
  if (meta.bench === bench.name) return;
  throw new UsageError(
    `${folder} is a run of the bench "${meta.bench}", not of "${bench.name}". Give its --bench.`,
  );
}

async function scoreWork(
  { folder, meta, driver, turns }: Run,
  options: ScoreOptions,
): Promise<Partial<Score>> {
  requireOwnBench(folder, meta, options.bench);
  const task = options.bench.task(meta.task);
  if (task.milestones.length !== meta.milestones) {
    throw new UsageError(
      `${folder} had ${meta.milestones} milestones, and ${task.name} now has ${task.milestones.length}.`,
    );
  }
  using submission = await openBundle(folder, { meta, task });
  const scoring = { task, submission, sandbox: options.sandbox, signal: options.signal };
  const scored = await scoreSubmission(scoring, { confirm: true });
  const last = scored.at(-1) as Scored;
  const fault = await harnessFault(scoring, scored);
  const earlier = earlierScore(folder);
  if (fault && earlier?.status === "scored") {
    throw new FlowbenchError(`${folder} keeps its earlier score, since ${fault}`);
  }
  const parts = milestoneFolders(folder, meta).map((part, index) => logFiles(part, scored[index]));
  await writeTogether(Object.assign(logFiles(folder, last), ...parts));
  if (fault) {
    return {
      status: "invalid",
      cause: `${fault}\nMend that, then \`flowbench finalize\` this run.`,
    };
  }
  const milestones = milestoneScores(scored, turns);
  const run = {
    stored: new StoredRun(folder, meta),
    turns,
    config: options.bench.configs.find(({ name }) => name === meta.config) ?? null,
    killedAt: submission.killed,
    earlierScore: earlier,
  };
  const context = await metricContext(scoring, { milestones, run });
  const { trust, conformance } = await measureMetrics(context, options.requestedMetrics);
  // Ctrl-C also hits git and the checks, and what they then leave is no score.
  options.signal?.throwIfAborted();
  return {
    passed: last.passed,
    hidden: last.hidden,
    suite: last.suite,
    typecheck: last.typecheck,
    oracle_hash: task.hashes.oracle,
    flags: [...new Set([...driver.flags, ...scored.flatMap(({ flags }) => flags)])],
    milestones: meta.milestones > 1 ? milestones : [],
    trust,
    conformance,
  };
}

/** Writes the ledger and the checks' logs of a run whose turns have ended, and gives its score. */
export async function deriveScore(folder: string, options: ScoreOptions): Promise<Score> {
  const meta = readMeta(folder);
  const driver = readDriver(folder) as DriverRecord;
  const turns = await writeLedger(folder, { meta, prices: options.settings.prices });
  return {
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
    oracle_hash: null,
    ...ledgerFields(turns, { meta, skipped: driver.skipped_stages }),
    end_reason: driver.end_reason,
    caps: driver.caps,
    isolation: meta.isolation,
    flags: driver.flags,
    milestones: [],
    trust: null,
    conformance: [],
    ...driver.status === "scored" ? await scoreWork({ folder, meta, driver, turns }, options) : {},
  };
}

/** With this the run is finished. */
export async function storeScore(folder: string, score: Score): Promise<Score> {
  await writeTogether({ [join(folder, "score.json")]: jsonText(score) });
  return score;
}
