import type { Campaign } from "../../lib/run/plan/campaign.ts";
import { type MatrixOptions, runMatrix } from "../../lib/campaign/run_matrix.ts";
import type { Schedule } from "../../lib/campaign/schedule.ts";
import type { MatrixStatus } from "../../lib/campaign/status.ts";
import { EXIT, type FlowbenchError } from "../../lib/system/errors.ts";
import { interruptSignal } from "../../lib/system/interrupt.ts";
import { matrixSummary, showLanes } from "../../lib/ui/lanes_view.ts";
import { note } from "../../lib/ui/print.ts";

/** What a command prints and returns when its matrix has ended. */
export interface MatrixReport {
  result: MatrixStatus & { rehearsal: boolean; halted: string | null };
  text: string;
  code: number;
  halted: FlowbenchError | null;
}

export interface FollowOptions extends Pick<MatrixOptions, "shard" | "joining"> {
  /** Lines to keep in view below the lanes. */
  footer?(): string;
}

function exitCodeOf({ blocked, invalid }: MatrixStatus): number {
  if (blocked > 0) return EXIT.blocked;
  return invalid > 0 ? EXIT.failed : EXIT.done;
}

/** Runs what is left of a matrix with its lanes in view, and sums it up. */
export async function followMatrix(
  campaign: Campaign,
  schedule: Schedule,
  { footer, ...options }: FollowOptions = {},
): Promise<MatrixReport> {
  const { rehearsal } = campaign;
  const outcome = await runMatrix(campaign, schedule, {
    ...options,
    signal: interruptSignal(),
    watch: (read) => showLanes(read, footer),
  });
  const { status, halted } = outcome;
  if (halted) note(`The matrix stopped: ${halted.message}`);
  return {
    result: { ...status, rehearsal, halted: halted?.message ?? null },
    text: matrixSummary(outcome, { rehearsal }),
    code: halted?.exitCode ?? exitCodeOf(status),
    halted,
  };
}
