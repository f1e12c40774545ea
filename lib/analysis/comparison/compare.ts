import { ALPHA } from "../../stats/distributions.ts";
import { holm } from "../../stats/holm.ts";
import { count, distinct, groupBy } from "../collections.ts";
import { armsOf, type CostBasis, type Dataset, entryKey, type Run } from "../dataset/dataset.ts";
import type { Cost } from "../measures/cost.ts";
import type { Footprint } from "../measures/footprint.ts";
import type { ComparisonContext, Measure, MeasureResult } from "../measures/measure.ts";
import { type Pair, pairByTask } from "../measures/pairing.ts";
import type { Quality } from "../measures/quality.ts";
import { estimateRatio, type Ratio } from "../measures/ratio.ts";
import { MEASURES } from "../measures/registry.ts";
import { estimateNewTask, type NewTask } from "./new_task.ts";
import type { Design } from "../registration/design.ts";
import { type Look, takeLooks } from "../registration/looks.ts";

/** Every measure's result stands under its name. The gate's rules read quality and cost. */
interface MeasureResults {
  quality: Quality;
  cost: Cost;
  footprint?: Footprint;
}

/** One candidate against the baseline, with the keys of results.json. */
export interface Comparison extends MeasureResults {
  /** The candidate's arm. */
  config: string;
  baseline: string;
  /** The tasks that both ran: all that the verdicts speak of. */
  tasks: string[];
  /** Of the intervals: 0.95, or more at a registered look. */
  confidence: number;
  look: Look | null;
  /** Described, but given no verdict. */
  time: Ratio;
  /** Null with fewer than ten tasks. */
  new_task: NewTask | null;
  /** Runs that hit a cap. */
  capped: { candidate: number; baseline: number };
}

/** The runs that count for one candidate, paired with the baseline's. */
interface Sample {
  context: ComparisonContext;
  pairs: Pair<Run>[];
  /** The share of `ALPHA` that its tests may use: all of it, unless looks are registered. */
  alphaShare: number;
}

/** A comparison with the runs behind it. */
export interface Compared extends Sample {
  comparison: Comparison;
}

/** The measures that a comparison holds, each with its result. */
export function measuresOf(comparison: Comparison): { measure: Measure; result: MeasureResult }[] {
  const results = comparison as unknown as Record<string, MeasureResult | undefined>;
  return MEASURES.flatMap((measure) => {
    const result = results[measure.name];
    return result ? [{ measure, result }] : [];
  });
}

export function candidatesOf(design: Design, dataset: Dataset): string[] {
  const arms = design.entries ? distinct(design.entries.map(({ arm }) => arm)) : armsOf(dataset);
  return arms.filter((arm) => arm !== design.baseline);
}

/**
 * Runs beyond the registered matrix do not count, or one could add reps until a verdict pleases.
 */
export function withinDesign(dataset: Dataset, design: Design): Dataset {
  if (design.entries === null) return dataset;
  const planned = new Set(design.entries.map(entryKey));
  return { ...dataset, runs: dataset.runs.filter((run) => planned.has(entryKey(run))) };
}

function samplesOf(dataset: Dataset, design: Design): Sample[] {
  const { baseline, margin } = design;
  const candidates = candidatesOf(design, dataset);
  const looks = design.looks.length > 0 ? takeLooks(dataset, design, candidates) : null;
  const byArm = groupBy(dataset.runs, (run) => run.arm);
  return candidates.map((candidate, i) => {
    const look = looks?.[i] ?? null;
    const runs = [candidate, baseline]
      .flatMap((arm) => byArm.get(arm) ?? [])
      .filter((run) => look === null || run.rep <= look.reps);
    const pairs = pairByTask(runs, { candidate, baseline });
    const tasks = pairs.map((pair) => pair.task);
    const alphaShare = look?.share || 1;
    const confidence = 1 - ALPHA * alphaShare;
    return { context: { candidate, baseline, tasks, confidence, look, margin }, pairs, alphaShare };
  });
}

/** A measure's result for each sample. Holm's correction makes each depend on all the others. */
function applyMeasure(
  measure: Measure,
  samples: readonly Sample[],
  { basis, isRegistered }: { basis: CostBasis; isRegistered: boolean },
): (MeasureResult | null)[] {
  const estimates = samples.map(({ pairs, alphaShare }) =>
    measure.estimate(pairs, { alpha: ALPHA * alphaShare, basis })
  );
  // A registered candidate counts in the correction even before it has runs.
  // Otherwise its first runs could undo another candidate's verdict.
  const untested = isRegistered ? 1 : null;
  const corrected = holm(samples.map(({ alphaShare }, i) => {
    const p = estimates[i]?.p ?? null;
    return p === null ? untested : p / alphaShare;
  }));
  return estimates.map((estimate, i) => {
    if (estimate === null) return null;
    const p_adjusted = estimate.p === null ? null : corrected[i];
    const isSignificant = p_adjusted !== null && p_adjusted <= ALPHA;
    return measure.judge(estimate, { p_adjusted, isSignificant }, samples[i].context);
  });
}

function countCapped(pairs: readonly Pair<Run>[], side: "candidate" | "baseline"): number {
  return count(pairs.flatMap((pair) => pair[side]), (run) => run.caps.length > 0);
}

/** Compares each candidate with the baseline, by every measure. */
export function compare(dataset: Dataset, design: Design, basis: CostBasis): Compared[] {
  const samples = samplesOf(withinDesign(dataset, design), design);
  const isRegistered = design.entries !== null;
  const applied = MEASURES.map((measure) => ({
    name: measure.name,
    results: applyMeasure(measure, samples, { basis, isRegistered }),
  }));
  return samples.map((sample, i) => {
    const { context, pairs, alphaShare } = sample;
    const measured = Object.fromEntries(
      applied.flatMap(({ name, results }) => results[i] ? [[name, results[i]]] : []),
    ) as unknown as MeasureResults;
    const comparison: Comparison = {
      config: context.candidate,
      baseline: context.baseline,
      tasks: context.tasks,
      confidence: context.confidence,
      look: context.look,
      ...measured,
      time: estimateRatio(pairs, (run) => run.wall_s, ALPHA * alphaShare),
      new_task: estimateNewTask(pairs, basis),
      capped: {
        candidate: countCapped(pairs, "candidate"),
        baseline: countCapped(pairs, "baseline"),
      },
    };
    return { ...sample, comparison };
  });
}
