import type { Campaign } from "../run/plan/campaign.ts";
import { EXIT, type FlowbenchError } from "../system/errors.ts";
import { announce } from "../system/progress.ts";
import { runLanes } from "./lanes.ts";
import { openMatrix } from "./open_matrix.ts";
import type { Schedule } from "./schedule.ts";
import { planOf, type Shard } from "./shard.ts";
import { campaignScope } from "./spend.ts";
import { type MatrixProgress, progressReader } from "./status.ts";

export interface MatrixOptions {
  signal: AbortSignal;
  shard?: Shard;
  /** The jobs are part of a matrix that another process has planned. */
  joining?: boolean;
  /** Starts a view of the progress, which is disposed of when the lanes have ended. */
  watch?(read: () => MatrixProgress): Promise<Disposable>;
}

export interface MatrixOutcome extends MatrixProgress {
  /** Why the matrix ended early, if it did. */
  halted: FlowbenchError | null;
}

/** Runs what is left of a schedule. It can be killed at any moment, and called again to resume. */
export async function runMatrix(
  campaign: Campaign,
  schedule: Schedule,
  { signal, shard, joining, watch }: MatrixOptions,
): Promise<MatrixOutcome> {
  const { out, settings } = campaign;
  const stops_early = schedule.decision !== undefined;
  const plan = { ...planOf(schedule.jobs, campaign, shard), stops_early };
  const planned = new Set(plan.runs.map(({ key }) => key));
  const ownJobs = schedule.jobs.filter(({ key }) => planned.has(key));
  const openJobs = await openMatrix(out, ownJobs, joining ? null : plan);
  const done = planned.size - openJobs.length;
  const ofAll = stops_early ? "" : ` of ${planned.size}`;
  if (done > 0) announce(`Resuming: ${done}${ofAll} runs are done.`);

  const readProgress = progressReader(out, { plan, prices: settings.prices });
  const remaining: Schedule = { ...schedule, jobs: openJobs };
  using _view = await watch?.(readProgress);
  const halted = await runLanes(remaining, {
    campaign,
    scope: campaignScope(campaign.out, plan),
    signal,
  });
  return { ...readProgress(), halted };
}

export function matrixExitCode(
  { halted, status }: Pick<MatrixOutcome, "halted" | "status">,
): number {
  if (halted) return halted.exitCode;
  if (status.blocked > 0) return EXIT.blocked;
  return status.invalid > 0 ? EXIT.failed : EXIT.done;
}
