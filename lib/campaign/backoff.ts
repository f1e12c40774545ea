import { join } from "@std/path";
import { liveFolder } from "../store/out_folder.ts";
import { namesIn, readTextIfAny, remove, writeText } from "../system/files.ts";
import { sleep } from "../system/interrupt.ts";

const LONGEST_PAUSE_SECONDS = 1800;
/** Lanes that meet one limit compute its end a little differently. */
const SAME_LIMIT_MS = 60_000;

/** The content of a pause's file when a usage limit is the cause. Otherwise the file is empty. */
const USAGE_LIMIT = "usage limit";

/** A pause is a file named for its end, so other processes and machines keep it too. */
function pauses(out: string): { path: string; until: number }[] {
  return namesIn(liveFolder(out)).flatMap((name) => {
    const until = /^pause-(\d+)$/.exec(name)?.[1];
    return until ? [{ path: join(liveFolder(out), name), until: Number(until) }] : [];
  });
}

export function pauseSecondsLeft(out: string): number {
  return Math.max(0, ...pauses(out).map(({ until }) => (until - Date.now()) / 1000));
}

/** Whether the pause that ends last waits for a usage limit, and not for an outage. */
export function isPausedAtUsageLimit(out: string): boolean {
  const [last] = pauses(out).sort((a, b) => b.until - a.until);
  if (last === undefined || last.until <= Date.now()) return false;
  try {
    return readTextIfAny(last.path) === USAGE_LIMIT;
  } catch {
    // Another process has just ended the pause.
    return false;
  }
}

/** Someone who starts a matrix again wants it to try at once. */
export function endPauses(out: string): void {
  for (const { path } of pauses(out)) remove(path);
}

/** One pause for all lanes: a provider that refuses one of them refuses the others too. */
export class Backoff implements Disposable {
  #failures = 0;
  #until = 0;
  #limitUntil = 0;

  constructor(private out: string, private limits: { retries: number; backoffSeconds: number }) {}

  /** Starts a pause and gives its length in seconds; null once the retries are used up. */
  failed(): number | null {
    // Lanes that meet the same outage count as one failure.
    if (Date.now() < this.#until) return (this.#until - Date.now()) / 1000;
    if (this.#failures >= this.limits.retries) return null;
    const tripled = this.limits.backoffSeconds * 3 ** this.#failures;
    const seconds = Math.min(tripled, LONGEST_PAUSE_SECONDS);
    this.#failures++;
    remove(this.#path(this.#until));
    this.#until = Math.ceil(Date.now() + seconds * 1000);
    writeText(this.#path(this.#until), "");
    return seconds;
  }

  /**
   * Pauses until a usage limit ends, which uses up no retry.
   * Returns false if a pause for the same limit has already begun.
   */
  limited(untilMs: number): boolean {
    const isNew = Date.now() >= this.#limitUntil || untilMs > this.#limitUntil + SAME_LIMIT_MS;
    const before = this.#limitUntil;
    this.#limitUntil = Math.max(before, untilMs);
    writeText(this.#path(this.#limitUntil), USAGE_LIMIT);
    if (before !== this.#limitUntil) remove(this.#path(before));
    return isNew;
  }

  succeeded(): void {
    this.#failures = 0;
  }

  /** Resolves when no pause is left in the folder, whichever process began it. */
  async over(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const left = pauseSecondsLeft(this.out);
      if (left <= 0) return;
      await sleep(Math.min(left, 1), signal);
    }
  }

  #path(untilMs: number): string {
    return join(liveFolder(this.out), `pause-${untilMs}`);
  }

  [Symbol.dispose](): void {
    remove(this.#path(this.#until));
    remove(this.#path(this.#limitUntil));
  }
}
