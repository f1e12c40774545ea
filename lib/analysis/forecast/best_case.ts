import { ALPHA } from "../../stats/distributions.ts";
import { smallestP, type Stratum } from "../../stats/exact_p.ts";
import { holm } from "../../stats/holm.ts";
import { lookShares } from "../../stats/spending.ts";
import { distinct } from "../../system/collections.ts";
import type { Entry } from "../dataset/dataset.ts";
import { DEFAULT_BASELINE, findBaseline } from "../fixed/terms.ts";
import { mapSides, pairByTask } from "../measures/pairing.ts";
import { listed, plural, pValue } from "../../system/wording.ts";

/** The most that a matrix could show of one candidate. */
export interface BestCase {
  /** The candidate's arm. */
  config: string;
  /** Reps on each task that the baseline runs too. */
  sizes: Stratum<number>[];
  smallest_p: number;
  /** After Holm's correction and the looks, if every other candidate is as lopsided. */
  smallest_p_adjusted: number;
  quality_in_reach: boolean;
  cost_in_reach: boolean;
}

export interface BestCaseOptions {
  baseline?: string;
  looks?: readonly number[];
}

/** The share of alpha that the final test may use. */
export function lastLookShare(looks: readonly number[]): number {
  return lookShares(looks).at(-1) ?? 1;
}

export function bestCases(
  entries: readonly Entry[],
  { baseline, looks = [] }: BestCaseOptions & { baseline: string },
): BestCase[] {
  const candidates = distinct(entries.map(({ arm }) => arm)).filter((arm) => arm !== baseline);
  const sizes = candidates.map((candidate) =>
    mapSides(pairByTask(entries, { candidate, baseline }), (side) => side.length)
  );
  const share = lastLookShare(looks);
  const adjusted = holm(sizes.map((tasks) => tasks.length === 0 ? null : smallestP(tasks) / share));
  return candidates.map((arm, i) => ({
    config: arm,
    sizes: sizes[i],
    smallest_p: smallestP(sizes[i]),
    smallest_p_adjusted: adjusted[i] ?? 1,
    quality_in_reach: (adjusted[i] ?? 1) <= ALPHA,
    cost_in_reach: sizes[i].length > 1 ||
      sizes[i].some((task) => task.candidate > 1 && task.baseline > 1),
  }));
}

function repsForAVerdict(tasks: number, alpha: number): number {
  let reps = 1;
  while (smallestP(Array(tasks).fill({ candidate: reps, baseline: reps })) > alpha) reps++;
  return reps;
}

function qualityWarnings(paired: readonly BestCase[], looks: readonly number[]): string[] {
  const short = paired.filter((best) => !best.quality_in_reach);
  if (short.length === 0) return [];
  const alpha = ALPHA * lastLookShare(looks) / paired.length;
  const reps = Math.max(...short.map(({ sizes }) => repsForAVerdict(sizes.length, alpha)));
  const arms = listed(short.map((best) => `${best.config} (${pValue(best.smallest_p_adjusted)})`));
  return [
    "A verdict on quality is out of reach: even if one side passed every run and the other none, " +
    `the corrected result would stay above ${ALPHA} for ${arms}. ` +
    `With ${plural(reps, "rep")} of each config it becomes possible; ` +
    "flowbench plan says how many make it likely.",
  ];
}

function costWarnings(paired: readonly BestCase[]): string[] {
  const arms = paired.filter((best) => !best.cost_in_reach).map((best) => best.config);
  if (arms.length === 0) return [];
  return [
    `A verdict on cost is out of reach for ${listed(arms)}: ` +
    "it takes 2 tasks, or 2 reps of both sides.",
  ];
}

/** Says which verdicts no outcome of these runs could give. `options` may be a registration. */
export function reachWarnings(
  entries: readonly Entry[],
  options?: BestCaseOptions | null,
): string[] {
  const arms = distinct(entries.map(({ arm }) => arm));
  if (arms.length < 2) return [];
  const wanted = options?.baseline ?? DEFAULT_BASELINE;
  const baseline = findBaseline(arms, wanted);
  if (baseline === undefined) {
    return [`The matrix has no ${wanted}. Add it, or give analyze another --baseline.`];
  }
  const looks = options?.looks ?? [];
  const all = bestCases(entries, { baseline, looks });
  const paired = all.filter(({ sizes }) => sizes.length > 0);
  const unpaired = all.filter(({ sizes }) => sizes.length === 0);
  return [
    ...unpaired.map((best) =>
      `${best.config} shares no task with ${baseline}, so no verdict on it is in reach. ` +
      "Run both on the same tasks."
    ),
    ...qualityWarnings(paired, looks),
    ...costWarnings(paired),
  ];
}
