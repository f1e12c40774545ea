import type { Stratum } from "../../stats/exact_p.ts";
import { groupBy } from "../../system/collections.ts";
import type { Entry } from "../dataset/dataset.ts";

/** Both arms' runs of one task. */
export type Pair<T> = Stratum<T[]> & { task: string };

/** A task that only one arm ran is left out, as it says nothing about their difference. */
export function pairByTask<T extends Entry>(
  items: readonly T[],
  sides: Stratum<string>,
): Pair<T>[] {
  const byTask = (arm: string): Map<string, T[]> =>
    groupBy(items.filter((item) => item.arm === arm), (item) => item.task);
  const baselines = byTask(sides.baseline);
  return [...byTask(sides.candidate)].flatMap(([task, candidate]) => {
    const baseline = baselines.get(task);
    return baseline ? [{ task, candidate, baseline }] : [];
  });
}

export function mapSides<T, U>(
  pairs: readonly Stratum<T>[],
  convert: (side: T) => U,
): Stratum<U>[] {
  return pairs.map(({ candidate, baseline }) => ({
    candidate: convert(candidate),
    baseline: convert(baseline),
  }));
}
