import { ALPHA } from "../../stats/distributions.ts";
import { repsNeeded } from "../../stats/sample_size.ts";
import { dollars } from "../../system/text.ts";
import { percent, plural } from "../../system/wording.ts";
import type { Comparison } from "../comparison/comparison.ts";
import type { Ratio } from "../measures/ratio.ts";

/**
 * The gain that power is reckoned for by default: a large one, from a baseline with room for it.
 */
export const REFERENCE_RATES = { baseline: 0.6, candidate: 0.9 };
/** More runs a side than that gain ever needs. */
const AMPLE_RUNS = 100;

function priceClause({ candidate_mean, baseline_mean }: Ratio, runsASide: number): string {
  if (candidate_mean === null || baseline_mean === null) return "";
  return `, about ${dollars(runsASide * (candidate_mean + baseline_mean))} in all`;
}

/** For each comparison with too few runs to decide quality, a sentence on how many it takes. */
export function runsNeededNotes(
  comparisons: readonly Comparison[],
  rehearsal: boolean,
): (string | null)[] {
  const alpha = ALPHA / comparisons.length;
  // The search is slow, and its answer depends only on the number of tasks.
  const repsByTasks = new Map<number, number | null>();
  const repsFor = (tasks: number): number | null => {
    if (!repsByTasks.has(tasks)) {
      repsByTasks.set(tasks, repsNeeded(REFERENCE_RATES, { tasks, alpha }));
    }
    return repsByTasks.get(tasks) ?? null;
  };
  const gain = `${percent(REFERENCE_RATES.candidate)} from ${percent(REFERENCE_RATES.baseline)}`;

  return comparisons.map((comparison) => {
    const { quality, cost } = comparison;
    const tasks = comparison.tasks.length;
    const runs = Math.min(quality.candidate.n, quality.baseline.n);
    if (quality.verdict !== "inconclusive" || tasks === 0 || runs >= AMPLE_RUNS) return null;
    const reps = repsFor(tasks);
    if (reps === null || reps * tasks <= runs) return null;
    const where = tasks > 1 ? " on each task" : "";
    // A scripted model's dollars are no guide to a real campaign's.
    const price = rehearsal ? "" : priceClause(cost, reps * tasks);
    return `Telling ${gain} would take ${plural(reps, "rep")} a side${where}${price}.`;
  });
}
