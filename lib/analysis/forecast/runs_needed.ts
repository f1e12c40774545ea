import { ALPHA } from "../../stats/distributions.ts";
import { repsNeeded } from "../../stats/sample_size.ts";
import { dollars } from "../../system/text.ts";
import type { Comparison } from "../comparison/compare.ts";
import { percent, plural } from "../wording.ts";

/** The yardstick for power, unless the user names another: a large gain, from a baseline with room for it. */
export const REFERENCE_RATES = { baseline: 0.6, candidate: 0.9 };
/** More runs a side than the yardstick ever needs. */
const AMPLE_RUNS = 100;

/** For each comparison whose quality is open for want of runs, a sentence on what would settle a large gain. */
export function pricesOfKnowing(
  comparisons: readonly Comparison[],
  rehearsal: boolean,
): (string | null)[] {
  const needed = new Map<number, number | null>();
  return comparisons.map(({ quality, cost, tasks: { length: tasks } }) => {
    const runs = Math.min(quality.candidate.n, quality.baseline.n);
    if (quality.verdict !== "inconclusive" || tasks === 0 || runs >= AMPLE_RUNS) return null;
    if (!needed.has(tasks)) {
      needed.set(tasks, repsNeeded(REFERENCE_RATES, { tasks, alpha: ALPHA / comparisons.length }));
    }
    const reps = needed.get(tasks);
    if (!reps || reps * tasks <= runs) return null;
    // A scripted model's dollars are no guide to a real campaign's.
    const price = rehearsal || cost.candidate_mean === null || cost.baseline_mean === null
      ? ""
      : `, about ${dollars(reps * tasks * (cost.candidate_mean + cost.baseline_mean))} in all`;
    return `Telling ${percent(REFERENCE_RATES.candidate)} from ${
      percent(REFERENCE_RATES.baseline)
    } would take ` +
      `${plural(reps, "rep")} a side${tasks > 1 ? " on each task" : ""}${price}.`;
  });
}
