// Runs made of dice, put through the product's own schedule and rule, for tests and the benchmark.

import { type Entry, entryKey, type Run } from "../../lib/analysis/dataset/dataset.ts";
import type { ReaderTerms, Standing } from "../../lib/analysis/sequential/reader.ts";
import { PairSchedule } from "../../lib/campaign/decide/stored_pairs.ts";

export interface World {
  lanes: number;
  /** The budget, in runs. */
  runs: number;
  play(entry: Entry): Partial<Run> & { seconds: number };
}

/** One decision from start to end, with the number of runs that it paid for. */
export function simulateDecision(
  terms: ReaderTerms,
  world: World,
): { standings: readonly Standing[]; runs: number } {
  const schedule = new PairSchedule(terms, world.lanes);
  const started = new Set<string>();
  const ended = new Map<string, Run>();
  const running: { run: Run; endsAt: number }[] = [];
  let pending: Entry[] = [];
  let now = 0;

  const fillLanes = (): void => {
    if (pending.length === 0 && running.length === 0) {
      pending = schedule.plannedEntries().filter((entry) => !started.has(entryKey(entry)));
    }
    while (pending.length > 0 && running.length < world.lanes && started.size < world.runs) {
      const admission = schedule.admit(pending[0]);
      if (admission === "wait") return;
      const entry = pending.shift()!;
      if (admission === "skip") continue;
      const { seconds, ...played } = world.play(entry);
      started.add(entryKey(entry));
      running.push({
        run: { ...entry, usd: 1, usd_list: null, ...played } as Run,
        endsAt: now + seconds,
      });
    }
  };

  while (schedule.open.length > 0) {
    fillLanes();
    const first = running.sort((a, b) => a.endsAt - b.endsAt).shift();
    if (first === undefined) break;
    now = first.endsAt;
    ended.set(entryKey(first.run), first.run);
    schedule.update((entry) => ended.get(entryKey(entry)));
  }
  return { standings: schedule.standings, runs: started.size };
}
