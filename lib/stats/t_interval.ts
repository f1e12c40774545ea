import { ALPHA, criticalT, type Interval, twoSidedT } from "./distributions.ts";
import { mean, variance } from "./summary.ts";

export interface MeanEstimate extends Interval {
  centre: number;
  /** The chance of a mean so far from 0. */
  p: number;
}

/** The plain t interval for the mean of two or more values. */
export function tInterval(
  values: readonly number[],
  { alpha = ALPHA, leastSpread = 0 }: { alpha?: number; leastSpread?: number } = {},
): MeanEstimate {
  const centre = mean(values);
  const df = values.length - 1;
  const error = Math.sqrt(Math.max(variance(values), leastSpread ** 2) / values.length);
  const halfWidth = criticalT(alpha, df) * error;
  const p = centre === 0 ? 1 : twoSidedT(centre / error, df);
  return { centre, low: centre - halfWidth, high: centre + halfWidth, p };
}
