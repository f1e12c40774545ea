import type { Job } from "../../lib/matrix/jobs.ts";
import { openMatrix } from "../../lib/matrix/open_matrix.ts";
import { planOf } from "../../lib/matrix/plan_record.ts";
import type { Gate } from "../../lib/matrix/queue.ts";
import { runMatrix } from "../../lib/matrix/run_matrix.ts";
import type { Shard } from "../../lib/matrix/shard.ts";
import { type MatrixStatus, statusReader } from "../../lib/matrix/status.ts";
import type { Campaign } from "../../lib/campaign/campaign.ts";
import { EXIT, type FlowbenchError } from "../../lib/system/errors.ts";
import { showLanes, statusText } from "../../lib/ui/lanes_view.ts";
import { note } from "../../lib/ui/print.ts";
import { REHEARSAL_NOTE } from "../../lib/ui/score_view.ts";

export interface MatrixOptions {
  signal: AbortSignal;
  gate?: Gate;
  shard?: Shard;
  /** The jobs are part of a matrix that another process has planned. */
  joining?: boolean;
}

export interface Conducted {
  result: MatrixStatus & { rehearsal: boolean; halted: string | null };
  text: string;
  code: number;
  halted: FlowbenchError | null;
}

function exitCodeOf({ blocked, invalid }: MatrixStatus): number {
  if (blocked > 0) return EXIT.blocked;
  return invalid > 0 ? EXIT.failed : EXIT.done;
}

/** Runs what is left of a matrix with its lanes in view, and sums it up. */
export async function conductMatrix(
  campaign: Campaign,
  jobs: readonly Job[],
  { signal, gate = () => "go", shard, joining }: MatrixOptions,
): Promise<Conducted> {
  const { out, settings, rehearsal } = campaign;
  const plan = planOf(campaign, jobs, shard);
  const own = new Set(plan.runs.map(({ key }) => key));
  const open = await openMatrix(
    campaign,
    jobs.filter(({ key }) => own.has(key)),
    joining ? null : plan,
  );
  if (open.length < own.size) {
    note(`Resuming: ${own.size - open.length} of ${own.size} runs are done.`);
  }
  const read = statusReader(out, { plan, prices: settings.prices });
  let halted;
  {
    using _lanes = await showLanes(read);
    halted = await runMatrix(campaign, open, { plan, signal, gate });
  }
  const status = read();
  if (halted) note(`The matrix stopped: ${halted.message}`);
  return {
    result: { ...status, rehearsal, halted: halted?.message ?? null },
    text: [statusText(status), ...rehearsal ? [REHEARSAL_NOTE] : []].join("\n"),
    code: halted?.exitCode ?? exitCodeOf(status),
    halted,
  };
}
