import { ALPHA } from "../../stats/distributions.ts";
import { smallestP, type Stratum } from "../../stats/exact_p.ts";
import { holm } from "../../stats/holm.ts";
import { lookShares } from "../../stats/spending.ts";
import { distinct } from "../collections.ts";
import type { Entry } from "../dataset/dataset.ts";
import { DEFAULT_BASELINE, findBaseline } from "../registration/design.ts";
import { mapSides, pairByTask } from "../measures/pairing.ts";
import { listed, plural, pValue } from "../wording.ts";

/** The most that a matrix could show of one candidate. */
export interface Reach {
  config: string;
  /** Reps on each task that the baseline runs too. */
  sizes: Stratum<number>[];
  smallest_p: number;
  /** After Holm's correction and the looks, if every other candidate is as lopsided. */
  smallest_p_adjusted: number;
  quality_in_reach: boolean;
  cost_in_reach: boolean;
}

export interface ReachOptions {
  baseline?: string;
  looks?: readonly number[];
}

export function reachOf(
  entries: readonly Entry[],
  { baseline, looks = [] }: ReachOptions & { baseline: string },
): Reach[] {
  const candidates = distinct(entries.map(({ config }) => config)).filter((config) =>
    config !== baseline
  );
  const sizes = candidates.map((candidate) =>
    mapSides(pairByTask(entries, { candidate, baseline }), (side) => side.length)
  );
  const share = lookShares(looks).at(-1) ?? 1;
  const adjusted = holm(sizes.map((tasks) => tasks.length === 0 ? null : smallestP(tasks) / share));
  return candidates.map((config, i) => ({
    config,
    sizes: sizes[i],
    smallest_p: smallestP(sizes[i]),
    smallest_p_adjusted: adjusted[i] ?? 1,
    quality_in_reach: (adjusted[i] ?? 1) <= ALPHA,
    cost_in_reach: sizes[i].some((task) => task.candidate > 1 && task.baseline > 1),
  }));
}

function repsForAVerdict(tasks: number, alpha: number): number {
  let reps = 1;
  while (smallestP(Array(tasks).fill({ candidate: reps, baseline: reps })) > alpha) reps++;
  return reps;
}

/** Says which verdicts no outcome of these runs could give. A registration can serve as `options`. */
export function reachWarnings(entries: readonly Entry[], options?: ReachOptions | null): string[] {
  const configs = distinct(entries.map(({ config }) => config));
  if (configs.length < 2) return [];
  const baseline = findBaseline(configs, options?.baseline);
  if (baseline === undefined) {
    return [
      `The matrix has no ${
        options?.baseline ?? DEFAULT_BASELINE
      }. Add it, or give analyze another --baseline.`,
    ];
  }
  const all = reachOf(entries, { baseline, looks: options?.looks });
  const paired = all.filter(({ sizes }) => sizes.length > 0);
  const warnings = all.filter(({ sizes }) => sizes.length === 0).map(({ config }) =>
    `${config} shares no task with ${baseline}, so no verdict on it is in reach. Run both on the same tasks.`
  );
  const short = paired.filter((reach) => !reach.quality_in_reach);
  if (short.length > 0) {
    const alpha = ALPHA * (lookShares(options?.looks ?? []).at(-1) ?? 1) / paired.length;
    const reps = Math.max(...short.map(({ sizes }) => repsForAVerdict(sizes.length, alpha)));
    warnings.push(
      `A verdict on quality is out of reach: even if one side passed every run and the other none, the corrected ` +
        `result would stay above ${ALPHA} for ${
          listed(short.map((s) => `${s.config} (${pValue(s.smallest_p_adjusted)})`))
        }. ` +
        `With ${
          plural(reps, "rep")
        } of each config it becomes possible; flowbench plan says how many make it likely.`,
    );
  }
  const single = paired.filter((reach) => !reach.cost_in_reach).map(({ config }) => config);
  if (single.length > 0) {
    warnings.push(
      `A verdict on cost is out of reach for ${
        listed(single)
      }: it takes 2 reps of both sides on some task.`,
    );
  }
  return warnings;
}
