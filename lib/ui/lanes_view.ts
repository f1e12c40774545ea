import type { MatrixStatus } from "../matrix/status.ts";
import { writeAll } from "../system/file_bytes.ts";
import { redirectAnnouncements } from "../system/progress.ts";
import { columns, dollars, duration, plain } from "../system/text.ts";

function countsText(status: MatrixStatus): string {
  const kinds = (["invalid", "blocked", "interrupted", "running", "waiting"] as const).filter((
    kind,
  ) => status[kind]);
  return [
    `${status.scored} of ${status.total} scored`,
    ...kinds.map((kind) => `${status[kind]} ${kind}`),
    ...status.skipped > 0 ? [`${status.skipped} not needed after a registered look`] : [],
    ...status.elsewhere > 0 ? [`${status.elsewhere} more in other shards`] : [],
  ].join(", ");
}

function spendText({ usd, usd_is_lower_bound, usd_discarded, budget_usd }: MatrixStatus): string {
  return `${usd_is_lower_bound ? "at least " : ""}${dollars(usd)}` +
    `${budget_usd === null ? "" : ` of ${dollars(budget_usd)}`} spent` +
    (usd_discarded > 0 ? `, ${dollars(usd_discarded)} of it wasted on discarded attempts` : "");
}

export function statusText(status: MatrixStatus): string {
  const { lanes, seconds_left, seconds_paused, slurm_job } = status;
  const summary = [
    countsText(status),
    spendText(status),
    lanes.length > 0 && seconds_left && `about ${duration(seconds_left)} left`,
    seconds_paused > 0 && `paused for ${duration(seconds_paused)} after a provider's error`,
    slurm_job && `Slurm job ${slurm_job}`,
  ].filter(Boolean).join("; ");
  const rows = lanes.map(({ run, stage, turn, usd, seconds }) => {
    return [`  ${run}`, stage, turn > 0 ? `turn ${turn}` : "", dollars(usd), duration(seconds)];
  });
  return [summary, columns(rows)].filter(Boolean).join("\n");
}

const FRAME_MS = 500;

/** Stands for `process.stderr`, whose failed writes come back later as errors that end the process. */
const TERMINAL = {
  isTTY: true,
  get columns(): number | undefined {
    return terminalSize()?.columns || undefined;
  },
  get rows(): number | undefined {
    return terminalSize()?.rows || undefined;
  },
  write(text: string): boolean {
    try {
      writeAll(Deno.stderr, text);
    } catch {
      // The terminal has hung up.
    }
    return true;
  },
};

function terminalSize(): { columns: number; rows: number } | null {
  try {
    return Deno.consoleSize();
  } catch {
    return null;
  }
}

/** On a terminal, keeps the lanes in view below the plain lines. In a pipe the plain lines are all. */
export async function showLanes(read: () => MatrixStatus): Promise<Disposable> {
  if (!Deno.stderr.isTerminal() || Deno.env.get("TERM") === "dumb") {
    return { [Symbol.dispose]: () => {} };
  }
  const { createLogUpdate } = await import("log-update");
  const frame = createLogUpdate(TERMINAL as NodeJS.WriteStream, { showCursor: true });
  const draw = (above?: string): void => {
    try {
      if (above !== undefined) {
        frame.clear();
        TERMINAL.write(`${above}\n`);
      }
      frame(plain(statusText(read())));
    } catch {
      // A frame that cannot be drawn must not end paid runs.
    }
  };
  const restore = redirectAnnouncements(draw);
  const timer = setInterval(() => draw(), FRAME_MS);
  return {
    [Symbol.dispose](): void {
      clearInterval(timer);
      frame.clear();
      restore();
    },
  };
}
