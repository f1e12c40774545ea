import jStat from "jstat";

/** The false-alarm rate that each family of verdicts is held to. */
export const ALPHA = 0.05;

export interface Interval {
  low: number;
  high: number;
}

export function normalQuantile(p: number): number {
  return jStat.normal.inv(p, 0, 1);
}

export function normalCdf(z: number): number {
  return jStat.normal.cdf(z, 0, 1);
}

/** The t that leaves `alpha` in both tails together. */
export function criticalT(alpha: number, df: number): number {
  // jStat's own inverse stops at an absolute error, which is too coarse for an early look's alpha.
  let high = 1;
  while (twoSidedT(high, df) > alpha && high < 1e100) high *= 2;
  return bisect((t) => twoSidedT(t, df) > alpha, { low: 0, high });
}

export function twoSidedT(t: number, df: number): number {
  return jStat.ibeta(df / (df + t * t), df / 2, 0.5);
}

const logFactorials: number[] = [];

function logFactorial(n: number): number {
  while (logFactorials.length <= n) logFactorials.push(jStat.gammaln(logFactorials.length + 1));
  return logFactorials[n];
}

/** In logs, since the coefficient itself overflows from about a thousand runs. */
export function logChoose(n: number, k: number): number {
  return k < 0 || k > n ? -Infinity : logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** The chance of each count of passes, from 0 to n. */
export function binomial(n: number, rate: number): number[] {
  return Array.from({ length: n + 1 }, (_, k) => {
    if (rate <= 0) return k === 0 ? 1 : 0;
    if (rate >= 1) return k === n ? 1 : 0;
    return Math.exp(logChoose(n, k) + k * Math.log(rate) + (n - k) * Math.log1p(-rate));
  });
}

/** The point in `range` at which `isBelow` turns false. */
export function bisect(isBelow: (x: number) => boolean, range: Interval): number {
  let { low, high } = range;
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    if (isBelow(middle)) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}
