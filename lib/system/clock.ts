// Time limits count only the time for which flowbench was running. After SIGSTOP, Ctrl-Z or a
// closed laptop, the system's clock jumps ahead, and every limit would be reached at once.

const BEAT_MS = 100;
/** A longer gap between two beats means that flowbench was stopped, and counts as this much. */
const LONGEST_GAP_MS = 1000;

export interface Stopwatch extends Disposable {
  /** The seconds since it was started, without those for which flowbench was stopped. */
  seconds(): number;
  /** Freezes the reading. A stopwatch that is not stopped keeps the process alive. */
  stop(): void;
}

export function startStopwatch(): Stopwatch {
  let countedMs = 0;
  let lastBeat = performance.now();
  let running = true;
  const beat = (): void => {
    if (!running) return;
    const now = performance.now();
    countedMs += Math.min(now - lastBeat, LONGEST_GAP_MS);
    lastBeat = now;
  };
  const beats = setInterval(beat, BEAT_MS);
  const stop = (): void => {
    beat();
    running = false;
    clearInterval(beats);
  };
  return {
    seconds(): number {
      beat();
      return countedMs / 1000;
    },
    stop,
    [Symbol.dispose]: stop,
  };
}

let crowdedSeconds = 0;

/** Lengthens every time limit that is running, by what our own lanes have taken from it. */
export function excuseCrowding(seconds: number): void {
  crowdedSeconds += seconds;
}

/** Gives a function that says by how much a limit that starts now has been lengthened. */
export function followCrowding(): () => number {
  const before = crowdedSeconds;
  return () => crowdedSeconds - before;
}

export interface Timer {
  cancel(): void;
}

/** Like `setTimeout`, by a stopwatch's time. */
export function startTimer(seconds: number, action: () => void): Timer {
  const stopwatch = startStopwatch();
  const excused = followCrowding();
  const secondsLeft = (): number => seconds + excused() - stopwatch.seconds();
  let timeout: ReturnType<typeof setTimeout>;
  const wait = (): void => {
    const leftMs = Math.max(0, secondsLeft()) * 1000;
    timeout = setTimeout(wake, Math.min(leftMs, LONGEST_GAP_MS));
  };
  const wake = (): void => {
    if (secondsLeft() > 0) return wait();
    stopwatch.stop();
    action();
  };
  wait();
  return {
    cancel(): void {
      clearTimeout(timeout);
      stopwatch.stop();
    },
  };
}
