import { known, least, meanOfKnown, most, sum, sumIfKnown, variance } from "../../stats/summary.ts";
import { count, groupBy } from "../../system/collections.ts";
import { cellKey, type Entry, entryKey, type Run } from "../dataset/dataset.ts";

export interface CellPrice {
  task: string;
  /** The arm. */
  config: string;
  reps: number;
  /** The reps that have no score yet. */
  to_run: number;
  /** Of one run, with its PO. */
  usd: number | null;
  /** Of one run, with its set-up and scoring. */
  wall_s: number | null;
  /** Where the dollars come from. */
  source: "this task" | "other tasks" | "guess" | null;
  earlier_runs: number;
}

export interface Price {
  cells: CellPrice[];
  to_run: number;
  /** Of the runs still to make; null if any is unknown. */
  usd: number | null;
  wall_s: number | null;
}

export interface PriceOptions {
  /** Scored runs of any tag: a smoke run is as good a guide as any. */
  earlier: readonly Run[];
  /** The entries that need no run. */
  done: readonly Entry[];
  jobs: number;
  usdPerRun?: number;
}

/** With its PO. */
export function runPrice(run: Run): number | null {
  const usd = run.usd ?? run.usd_list;
  return usd === null ? null : usd + (run.usd_po ?? 0);
}

/** Each run goes to the lane that is free first. */
function finishTime(durations: readonly number[], jobs: number): number {
  const lanes = new Array<number>(Math.min(jobs, durations.length + 1)).fill(0);
  for (const seconds of durations) lanes[lanes.indexOf(least(lanes))] += seconds;
  return most(lanes);
}

/** The price of each entry that has no score yet, in the matrix's order. */
export function pendingPrices(
  entries: readonly Entry[],
  cells: readonly CellPrice[],
  done: readonly Entry[],
): CellPrice[] {
  const made = new Set(done.map(entryKey));
  const byCell = new Map(cells.map((cell) => [cellKey({ ...cell, arm: cell.config }), cell]));
  return entries
    .filter((entry) => !made.has(entryKey(entry)))
    .map((entry) => byCell.get(cellKey(entry))!);
}

export function priceMatrix(
  entries: readonly Entry[],
  { earlier, done, jobs, usdPerRun }: PriceOptions,
): Price {
  const made = new Set(done.map(entryKey));
  const byCell = groupBy(earlier, cellKey);
  const byArm = groupBy(earlier, (run) => run.arm);
  const cells = [...groupBy(entries, cellKey)].map(([key, reps]): CellPrice => {
    const { task, arm } = reps[0];
    const guide = byCell.get(key) ?? byArm.get(arm) ?? [];
    const usd = meanOfKnown(guide.map(runPrice));
    let source: CellPrice["source"] = null;
    if (usd !== null) source = byCell.has(key) ? "this task" : "other tasks";
    else if (usdPerRun) source = "guess";
    return {
      task,
      config: arm,
      reps: reps.length,
      to_run: count(reps, (entry) => !made.has(entryKey(entry))),
      usd: usd ?? usdPerRun ?? null,
      wall_s: meanOfKnown(guide.map((run) => run.wall_s)),
      source,
      earlier_runs: guide.length,
    };
  });
  const pending = pendingPrices(entries, cells, done);
  const durations = known(pending.map((cell) => cell.wall_s));
  return {
    cells,
    to_run: pending.length,
    usd: sumIfKnown(pending.map((cell) => cell.usd)),
    wall_s: durations.length === pending.length ? finishTime(durations, jobs) : null,
  };
}

function logCosts(runs: readonly Run[]): number[] {
  const costs = known(runs.map((run) => run.usd ?? run.usd_list));
  return costs.filter((usd) => usd > 0).map(Math.log);
}

/** The pooled standard deviation of log cost within a cell. Null unless repeated runs differ. */
export function costSpread(runs: readonly Run[]): number | null {
  const cells = [...groupBy(runs, cellKey).values()]
    .map(logCosts)
    .filter((logs) => logs.length > 1);
  const squares = sum(cells.map((logs) => variance(logs) * (logs.length - 1)));
  const degreesOfFreedom = sum(cells.map((logs) => logs.length - 1));
  const spread = Math.sqrt(squares / degreesOfFreedom);
  return spread > 1e-9 ? spread : null;
}
