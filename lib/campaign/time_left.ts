import { mean, sum } from "../stats/summary.ts";
import { groupBy } from "../system/group_by.ts";

/** Times are seconds since the matrix last started, so those from before a resume are negative. */
export interface FinishedRun {
  arm: string;
  /** The time of its turns alone. */
  wall_s: number;
  began: number;
  /** When its score was stored. */
  ended: number;
}

export interface Pace {
  finished: readonly FinishedRun[];
  /** The runs still to finish. `seconds` is how long one has been at work, or null if it waits. */
  open: readonly { arm: string; seconds: number | null }[];
  lanes: number;
  now: number;
}

/**
 * How many lanes, on average, were busy with runs that count. Pauses and discarded runs lower it.
 */
function usefulLanes(recent: readonly FinishedRun[], { open, lanes, now }: Pace): number {
  if (recent.length === 0) return lanes;
  const running = open.flatMap(({ seconds }) => seconds ?? []);
  // The clock of a matrix that has stopped stands still.
  const elapsed = running.length > 0
    ? now
    : recent.reduce((last, { ended }) => Math.max(last, ended), 0);
  const useful = sum(recent.map(({ began, ended }) => ended - began)) + sum(running);
  return elapsed > 0 && useful > 0 ? useful / elapsed : lanes;
}

/**
 * The time left, at the rate at which runs have finished.
 * A run is expected to take the mean time of its arm, or of all runs if its arm has none yet.
 */
export function secondsLeft(pace: Pace): number | null {
  const { finished, open } = pace;
  if (finished.length === 0) return null;
  const recent = finished.filter(({ began }) => began >= 0);
  const scoring = recent.length > 0
    ? mean(recent.map((run) => run.ended - run.began - run.wall_s))
    : 0;
  const lengthOf = (runs: readonly FinishedRun[]): number =>
    mean(runs.map(({ wall_s }) => wall_s)) + scoring;
  const usual = lengthOf(finished);
  const byArm = new Map(
    [...groupBy(finished, ({ arm }) => arm)].map(([arm, runs]) => [arm, lengthOf(runs)]),
  );
  const left = open.map(({ arm, seconds }) =>
    Math.max(0, (byArm.get(arm) ?? usual) - (seconds ?? 0))
  );
  const longest = left.reduce((most, seconds) => Math.max(most, seconds), 0);
  return Math.max(sum(left) / usefulLanes(recent, pace), longest);
}
