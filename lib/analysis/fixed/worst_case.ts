// A fixed matrix with all that is missing read against the candidate. No run gets a score from
// this, and no figure of the report. A verdict in the candidate's favour must survive it.

import { least, meanOfKnown, most } from "../../stats/summary.ts";
import { groupBy } from "../../system/collections.ts";
import {
  type CostBasis,
  type Dataset,
  type Entry,
  entryKey,
  type Run,
  storedOf,
} from "../dataset/dataset.ts";
import { worstCost } from "../measures/bill.ts";
import type { Pair } from "../measures/pairing.ts";

/** An interrupted or unfinished run has not had its chance yet. */
const MISSING = ["blocked", "invalid", "damaged"];
const DAY_MS = 24 * 3600 * 1000;

/** The runs that ended without a score. */
export function missingEntries({ runs, excluded }: Dataset): Entry[] {
  const scored = new Set(runs.map(entryKey));
  return excluded.filter(({ status }) => MISSING.includes(status))
    .flatMap(({ config: arm, task, rep }) => arm && task && rep ? [{ arm, task, rep }] : [])
    .filter((entry) => !scored.has(entryKey(entry)));
}

/** Prices drift, mostly through the provider's cache. */
function areDaysApart(candidate: readonly Run[], baseline: readonly Run[]): boolean {
  const [ours, theirs] = [candidate, baseline]
    .map((runs) => storedOf(runs).map(({ meta }) => Date.parse(meta.started_at)));
  if (ours.length === 0 || theirs.length === 0) return false;
  return Math.max(least(ours) - most(theirs), least(theirs) - most(ours)) > DAY_MS;
}

/** `runs` and `missing` are those of the two arms. A task on which neither has a score is left out. */
export function worstPairs(
  { runs, missing }: { runs: readonly Run[]; missing: readonly Entry[] },
  sides: { candidate: string; baseline: string },
  basis: CostBasis,
): Pair<Run>[] {
  const missingByTask = groupBy(missing, ({ task }) => task);
  return [...groupBy(runs, ({ task }) => task)].flatMap(([task, scored]) => {
    const ofArm = <T extends Entry>(all: readonly T[], arm: string): T[] =>
      all.filter((run) => run.arm === arm);
    const [ours, theirs] = [ofArm(scored, sides.candidate), ofArm(scored, sides.baseline)];
    const meanUsd = (some: Run[]): number | null => meanOfKnown(some.map((run) => run[basis]));
    const baselineUsd = meanUsd(theirs) ?? meanUsd(ours);
    const standIns = (arm: string, passed: boolean): Run[] =>
      ofArm(missingByTask.get(task) ?? [], arm)
        .map((entry) => ({ ...scored[0], ...entry, passed, [basis]: baselineUsd, stored: null }));
    const isApart = areDaysApart(ours, theirs);
    const raised = ours.map((run) => {
      if (baselineUsd === null) return run;
      const isLowerBound = run.usd_is_lower_bound || isApart;
      return { ...run, [basis]: worstCost({ usd: run[basis], isLowerBound }, baselineUsd) };
    });
    const candidate = [...raised, ...standIns(sides.candidate, false)];
    const baseline = [
      ...theirs.map((run) => ({ ...run, [basis]: run[basis] ?? baselineUsd })),
      ...standIns(sides.baseline, true),
    ];
    return candidate.length > 0 && baseline.length > 0 ? [{ task, candidate, baseline }] : [];
  });
}
