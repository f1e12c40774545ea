import type { MatrixProgress, MatrixStatus } from "../campaign/status.ts";
import { columns, dollars, duration, spentDollars } from "../system/text.ts";
import { showLive } from "./live_view.ts";
import { REHEARSAL_NOTE } from "./score_view.ts";

const UNSCORED_STATES = ["invalid", "blocked", "interrupted", "running", "waiting"] as const;

/** A decision's schedule has no end, so its length says nothing. */
function countsText({ status, stopsEarly }: MatrixProgress): string {
  const { scored, total, skipped, elsewhere, affordable, waiting, running } = status;
  const states = UNSCORED_STATES.filter((state) => !stopsEarly || state !== "waiting");
  return [
    stopsEarly ? `${scored} scored` : `${scored} of ${total} scored`,
    ...states.map((state) => status[state] > 0 && `${status[state]} ${state}`),
    running > 0 && affordable !== null && affordable < waiting &&
    `money for about ${affordable} more`,
    !stopsEarly && skipped > 0 && `${skipped} not needed after an early verdict`,
    elsewhere > 0 && `${elsewhere} more in other shards`,
  ].filter(Boolean).join(", ");
}

function spendText(status: MatrixStatus): string {
  const { usd, usd_is_lower_bound, usd_assumed, usd_discarded, budget_usd } = status;
  const amount = spentDollars(usd, usd_is_lower_bound);
  return [
    budget_usd === null ? `${amount} spent` : `${amount} of ${dollars(budget_usd)} spent`,
    usd_discarded > 0 && `${dollars(usd_discarded)} of it wasted on discarded attempts`,
    budget_usd !== null && usd_assumed > 0 &&
    `and ${dollars(usd_assumed)} more is counted for unknown costs`,
  ].filter(Boolean).join(", ");
}

function statusText(progress: MatrixProgress): string {
  const { status, pausedAtUsageLimit, stopsEarly } = progress;
  const { lanes, seconds_left, seconds_paused, slurm_job } = status;
  const pauseCause = pausedAtUsageLimit ? "at a usage limit" : "after a provider's error";
  const summary = [
    countsText(progress),
    spendText(status),
    lanes.length > 0 && seconds_left &&
    `${stopsEarly ? "at most" : "about"} ${duration(seconds_left)} left`,
    seconds_paused > 0 && `paused for ${duration(seconds_paused)} ${pauseCause}`,
    slurm_job && `Slurm job ${slurm_job}`,
  ].filter(Boolean).join("; ");
  const rows = lanes.map(({ run, stage, turn, usd, seconds }) => {
    return [`  ${run}`, stage, turn > 0 ? `turn ${turn}` : "", dollars(usd), duration(seconds)];
  });
  return [summary, columns(rows)].filter(Boolean).join("\n");
}

export function matrixSummary(progress: MatrixProgress, options: { rehearsal: boolean }): string {
  const text = statusText(progress);
  return options.rehearsal ? `${text}\n${REHEARSAL_NOTE}` : text;
}

/** On a terminal, keeps the lanes in view below the progress lines. */
export function showLanes(read: () => MatrixProgress, footer?: () => string): Promise<Disposable> {
  return showLive(() => [statusText(read()), footer?.()].filter(Boolean).join("\n"));
}
