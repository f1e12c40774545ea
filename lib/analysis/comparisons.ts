import { ALPHA } from "../stats/distributions.ts";
import { holm } from "../stats/holm.ts";
import { count, distinct, groupBy } from "./collections.ts";
import { type Cost, judgeCost, type Measured, measureRatio } from "./measures/cost.ts";
import { configsOf, type CostBasis, type Dataset, entryKey, type Run } from "./dataset/dataset.ts";
import type { Design } from "./registration/design.ts";
import { type Look, takeLooks } from "./registration/looks.ts";
import { type Pair, pairByTask } from "./measures/pairing.ts";
import { judgeQuality, measureQuality, type Quality } from "./measures/quality.ts";

export interface Comparison {
  config: string;
  baseline: string;
  /** The tasks that both ran: all that the verdict speaks of. */
  tasks: string[];
  /** Of the intervals: 0.95, or more at a registered look. */
  confidence: number;
  look: Look | null;
  quality: Quality;
  cost: Cost;
  time: Measured;
  /** Runs that hit a cap. */
  capped: { candidate: number; baseline: number };
}

/** A comparison with the runs behind it. */
export interface Compared {
  comparison: Comparison;
  pairs: Pair<Run>[];
}

export function candidatesOf(design: Design, dataset: Dataset): string[] {
  const configs = design.entries
    ? distinct(design.entries.map(({ config }) => config))
    : configsOf(dataset);
  return configs.filter((config) => config !== design.baseline);
}

/** Runs beyond the registered matrix cannot count, or one could add reps until the verdict pleases. */
export function withinDesign(dataset: Dataset, design: Design): Dataset {
  if (design.entries === null) return dataset;
  const planned = new Set(design.entries.map(entryKey));
  return { ...dataset, runs: dataset.runs.filter((run) => planned.has(entryKey(run))) };
}

export function compare(all: Dataset, design: Design, basis: CostBasis): Compared[] {
  const dataset = withinDesign(all, design);
  const { baseline } = design;
  const candidates = candidatesOf(design, dataset);
  const looks = design.looks.length > 0 ? takeLooks(dataset, design, candidates) : null;
  const byConfig = groupBy(dataset.runs, (run) => run.config);

  const measured = candidates.map((candidate, i) => {
    const look = looks?.[i] ?? null;
    const runs = [candidate, baseline].flatMap((config) => byConfig.get(config) ?? []);
    const pairs = pairByTask(runs.filter((run) => look === null || run.rep <= look.reps), {
      candidate,
      baseline,
    });
    const share = look?.share || 1;
    const alpha = ALPHA * share;
    return {
      pairs,
      look,
      share,
      alpha,
      quality: measureQuality(pairs, alpha),
      cost: measureRatio(pairs, basis, alpha),
    };
  });
  // A registered candidate is in the family from the start, so that its runs cannot undo an earlier verdict.
  const adjust = (family: "quality" | "cost"): (number | null)[] =>
    holm(
      measured.map(({ share, [family]: { p } }) =>
        p !== null ? p / share : design.entries === null ? null : 1
      ),
    )
      .map((p, i) => measured[i][family].p === null ? null : p);
  const [qualityPs, costPs] = [adjust("quality"), adjust("cost")];

  return measured.map(({ pairs, look, alpha, quality, cost }, i) => {
    const capped = (side: "candidate" | "baseline"): number =>
      count(pairs.flatMap((pair) => pair[side]), (run) => run.caps.length > 0);
    const comparison: Comparison = {
      config: candidates[i],
      baseline,
      tasks: pairs.map((pair) => pair.task),
      confidence: 1 - alpha,
      look,
      quality: judgeQuality(quality, qualityPs[i], design.margin),
      cost: judgeCost(cost, costPs[i]),
      time: measureRatio(pairs, "wall_s", alpha),
      capped: { candidate: capped("candidate"), baseline: capped("baseline") },
    };
    return { comparison, pairs };
  });
}
