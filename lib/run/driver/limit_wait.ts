import type { ProviderError } from "../../agents/cli.ts";
import type { Settings } from "../../bench/settings.ts";
import { sleep } from "../../system/interrupt.ts";
import { announce } from "../../system/progress.ts";
import { duration } from "../../system/text.ts";
import type { Supervisor } from "./supervisor.ts";
import { blocked, INTERRUPTED, type RunEnding } from "./endings.ts";

/** A provider's cache lasts minutes, so the context is paid for again after a wait. */
export const WAITED_FLAG = "it waited for a usage limit, and a cold cache may have raised its cost";

/** `2027-01-02 21:31 UTC (in 2.0 h)` */
export function describeTime(untilMs: number): string {
  const time = new Date(untilMs).toISOString().slice(0, 16).replace("T", " ");
  return `${time} UTC (in ${duration(Math.max(0, untilMs - Date.now()) / 1000)})`;
}

/**
 * The wait of a lone run. It goes by the calendar, since a limit also ends while a laptop sleeps.
 */
export async function pauseAlone(untilMs: number, signal: AbortSignal): Promise<void> {
  announce(`A usage limit was reached. The run goes on at ${describeTime(untilMs)}.`);
  while (!signal.aborted && Date.now() < untilMs) await sleep(1, signal);
}

/** Waits out the usage limits that one run meets. */
export class LimitWait {
  #inARow = 0;
  #waitedSeconds = 0;

  constructor(
    private supervisor: Pick<Supervisor, "signal" | "pause">,
    private settings: Pick<Settings, "limitWaitHours" | "backoffSeconds">,
  ) {}

  /** A model has answered, so the next limit is a new one. */
  lifted(): void {
    this.#inARow = 0;
    this.#waitedSeconds = 0;
  }

  /** Null once the run may go on; else how the provider's error ends it. */
  async waitOut(error: ProviderError): Promise<RunEnding | null> {
    const { supervisor, settings } = this;
    if (supervisor.signal.aborted) return INTERRUPTED;
    if (error.resetsAt === undefined) return blocked(error);
    // A limit may outlast the time that it gave, so each wait is longer than the one before.
    const soonest = settings.backoffSeconds * 3 ** this.#inARow;
    this.#inARow++;
    const seconds = Math.max(error.resetsAt - Date.now() / 1000, soonest);
    const untilMs = Math.ceil(Date.now() + seconds * 1000);
    this.#waitedSeconds += seconds;
    if (this.#waitedSeconds > settings.limitWaitHours * 3600) return this.#tooLong(untilMs, error);
    await supervisor.pause(untilMs);
    return supervisor.signal.aborted ? INTERRUPTED : null;
  }

  #tooLong(untilMs: number, { text }: ProviderError): RunEnding {
    const said = text.slice(0, 500);
    const cause =
      `a usage limit lasts until ${describeTime(untilMs)}, and limitWaitHours allows a wait of ` +
      `${this.settings.limitWaitHours} h. Run it again then, or raise that setting (${said})`;
    return { status: "blocked", end_reason: "usage_limit", cause };
  }
}
