import type { Run } from "../dataset/dataset.ts";
import type { Look } from "../fixed/looks.ts";
import type { Cost } from "../measures/cost.ts";
import type { Footprint } from "../measures/footprint.ts";
import type { ComparisonContext, Measure, MeasureResult } from "../measures/measure.ts";
import type { Pair } from "../measures/pairing.ts";
import type { Quality } from "../measures/quality.ts";
import type { Ratio } from "../measures/ratio.ts";
import { MEASURES } from "../measures/registry.ts";
import type { NewTask } from "./new_task.ts";

/** Every measure's result stands under its name. The gate's rules read quality and cost. */
export interface MeasureResults {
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
  /** Runs that ended without a score. */
  missing: { candidate: number; baseline: number };
  /** The measures whose verdict for the candidate did not survive the worst case. */
  withheld: string[];
}

/** A comparison with the runs behind it. */
export interface Compared {
  comparison: Comparison;
  context: ComparisonContext;
  pairs: Pair<Run>[];
  /** The runs behind the cost's figures. Each item counts equally. */
  costPairs: Pair<Run>[];
  /** Null if nothing was compared. */
  passRates: { candidate: number; baseline: number } | null;
}

/** The measures that a comparison holds, each with its result. */
export function measuresOf(comparison: Comparison): { measure: Measure; result: MeasureResult }[] {
  const results = comparison as unknown as Record<string, MeasureResult | undefined>;
  return MEASURES.flatMap((measure) => {
    const result = results[measure.name];
    return result ? [{ measure, result }] : [];
  });
}

/** Whether a candidate passes the gate, and why. */
export interface Survival {
  survives: boolean;
  reason: string;
}

export interface Deviation {
  text: string;
  /** It makes this another experiment than the registered one, so no candidate survives. */
  voids: boolean;
}
