import { ALPHA } from "../stats/distributions.ts";
import { dollars } from "../system/text.ts";
import type { Comparison } from "./comparisons.ts";
import type { Measured } from "./measures/cost.ts";
import { confidence, plural, points, pValue, times } from "./wording.ts";

function evidence({ p, p_adjusted }: { p: number | null; p_adjusted: number | null }): string {
  if (p === null || p_adjusted === null) return "";
  return `; ${pValue(p)}` +
    (pValue(p) === pValue(p_adjusted) ? "" : `, corrected ${pValue(p_adjusted)}`);
}

function nothingToCompare({ config, baseline, look }: Comparison): string {
  return look?.reps === 0
    ? `${config} and ${baseline} have not finished the runs of the first registered look`
    : `${config} and ${baseline} have no scored task in common`;
}

export function qualitySentence(comparison: Comparison, margin: number | null): string {
  const { config, baseline, quality, look } = comparison;
  if (quality.difference === null) {
    return `Quality cannot be compared: ${nothingToCompare(comparison)}.`;
  }
  const claim = {
    "better": `${config} passes more often than ${baseline}`,
    "worse": `${config} passes less often than ${baseline}`,
    "no-worse": `${config} is no worse than ${baseline}, within the margin of ${
      points(-(margin ?? 0))
    } points`,
    "inconclusive":
      `These runs do not show whether ${config} passes more or less often than ${baseline}`,
  }[quality.verdict];
  const [ours, theirs] = [quality.candidate, quality.baseline].map(({ passes, n }) =>
    `${passes}/${n}`
  );
  const range = `${confidence(comparison.confidence)} interval ${points(quality.low!)} to ${
    points(quality.high!)
  }`;
  const byTask = comparison.tasks.length > 1 ? " task by task" : "";
  const when = look ? `, at the look after ${plural(look.reps, "rep")}` : "";
  return `${claim}: ${ours} against ${theirs}, a difference of ${
    points(quality.difference)
  } points${byTask} ` +
    `(${range}${evidence(quality)})${when}.`;
}

function ratioRange({ low, high, gap, tasks }: Measured, level: number): string {
  if (low !== null && high !== null) {
    return `${confidence(level)} interval ${times(low)} to ${times(high)}`;
  }
  if (gap !== "single run") return "no interval, as repeated runs did not vary";
  return tasks > 1
    ? "no interval without two runs a side on each task"
    : "no interval from a single run";
}

export function costSentence(comparison: Comparison): string {
  const { config, baseline, cost, tasks } = comparison;
  if (tasks.length === 0) return `Cost cannot be compared: ${nothingToCompare(comparison)}.`;
  if (cost.gap === "unknown") {
    return `Cost cannot be compared: no task has a known cost for both ${config} and ${baseline}.`;
  }
  const means = `${dollars(cost.candidate_mean)} against ${
    dollars(cost.baseline_mean)
  } for the mean run`;
  if (cost.ratio === null) {
    return `There is no cost ratio of ${config} to ${baseline}, as a run cost $0: ${means}.`;
  }
  const claim = cost.verdict === "inconclusive"
    ? `These runs do not show whether ${config} costs more or less than ${baseline}`
    : `${config} is ${cost.verdict} than ${baseline}`;
  const scope = cost.tasks < tasks.length
    ? `, on the ${cost.tasks} of ${tasks.length} tasks with costs enough`
    : "";
  return `${claim}: ${times(cost.ratio)} the cost (${ratioRange(cost, comparison.confidence)}${
    evidence(cost)
  }), ` +
    `${means}${scope}.`;
}

/** Where a sentence's own figures seem to contradict it. */
function paradoxes({ quality: { candidate, baseline, difference }, cost }: Comparison): string[] {
  const pooled = candidate.passes / candidate.n - baseline.passes / baseline.n;
  const dearer = cost.ratio === null
    ? 0
    : Math.log(cost.ratio) * (cost.candidate_mean! - cost.baseline_mean!);
  return [
    pooled * (difference ?? 0) < 0 &&
    "The totals of passes point the other way, as the two ran some tasks more often than others. " +
      "The difference compares like with like.",
    dearer < 0 &&
    "The mean dollars point the other way: the ratio is of geometric means, in which a dear task or run " +
      "counts no more than a cheap one. Your bill follows the dollars.",
  ].filter((note) => note !== false);
}

/** What a reader must know beside the two sentences. */
export function asides(comparison: Comparison): string[] {
  const { config, baseline, quality, time, capped } = comparison;
  const notes = paradoxes(comparison);
  if (time.ratio !== null) {
    notes.push(`Time: ${times(time.ratio)} (${ratioRange(time, comparison.confidence)}).`);
  }
  if (capped.candidate + capped.baseline > 0) {
    notes.push(
      `Runs that hit a cap: ${capped.candidate}/${quality.candidate.n} of ${config}, ` +
        `${capped.baseline}/${quality.baseline.n} of ${baseline}.`,
    );
  }
  if (
    quality.verdict === "inconclusive" && quality.smallest_p !== null && quality.smallest_p > ALPHA
  ) {
    notes.push(
      `No outcome of so few runs could decide quality: at best, ${pValue(quality.smallest_p)}.`,
    );
  } else if (
    quality.verdict === "inconclusive" && quality.low !== null && quality.low * quality.high! > 0
  ) {
    notes.push(
      "The interval on quality leaves out 0, but it only describes: the corrected exact test decides.",
    );
  }
  return notes;
}
