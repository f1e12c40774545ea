import {
  matrixExitCode,
  type MatrixOptions,
  type MatrixOutcome,
  runMatrix,
} from "../../lib/campaign/run_matrix.ts";
import type { Schedule } from "../../lib/campaign/schedule.ts";
import type { MatrixStatus } from "../../lib/campaign/status.ts";
import type { Campaign } from "../../lib/run/plan/campaign.ts";
import type { FlowbenchError } from "../../lib/system/errors.ts";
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

/** Shows the lanes, and stops them at Ctrl-C. `footer` gives lines to keep in view below them. */
export function inView(footer?: () => string): MatrixOptions {
  return { signal: interruptSignal(), watch: (read) => showLanes(read, footer) };
}

export function reportMatrix(outcome: MatrixOutcome, { rehearsal }: Campaign): MatrixReport {
  const { status, halted } = outcome;
  if (halted) note(`The matrix stopped: ${halted.message}`);
  return {
    result: { ...status, rehearsal, halted: halted?.message ?? null },
    text: matrixSummary(outcome, { rehearsal }),
    code: matrixExitCode(outcome),
    halted,
  };
}

/** Runs what is left of a matrix with its lanes in view, and sums it up. */
export async function followMatrix(
  campaign: Campaign,
  schedule: Schedule,
  options: Pick<MatrixOptions, "shard" | "joining"> = {},
): Promise<MatrixReport> {
  return reportMatrix(await runMatrix(campaign, schedule, { ...options, ...inView() }), campaign);
}
