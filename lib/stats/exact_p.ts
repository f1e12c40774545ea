import { logChoose } from "./distributions.ts";
import type { Tally } from "./pass_rate.ts";
import { sum } from "./summary.ts";

/** Both sides of a comparison on one task. */
export interface Stratum<T = Tally> {
  candidate: T;
  baseline: T;
}

/** The chance of each count of candidate passes, from `least` up, if the arms are equal. */
function hypergeometric({ candidate, baseline }: Stratum): { least: number; chances: number[] } {
  const passes = candidate.passes + baseline.passes;
  const least = Math.max(0, passes - baseline.n);
  const all = logChoose(candidate.n + baseline.n, passes);
  const chances: number[] = [];
  for (let k = least; k <= Math.min(candidate.n, passes); k++) {
    chances.push(Math.exp(logChoose(candidate.n, k) + logChoose(baseline.n, passes - k) - all));
  }
  return { least, chances };
}

/** The distribution of the sum of two counts. */
function convolve(a: readonly number[], b: readonly number[]): number[] {
  const out = new Array<number>(a.length + b.length - 1).fill(0);
  for (let i = 0; i < a.length; i++) {
    if (a[i] === 0) continue;
    for (let j = 0; j < b.length; j++) out[i + j] += a[i] * b[j];
  }
  return out;
}

/** Fisher's exact test, stratified by task; two-sided by doubling the smaller tail. */
export function exactP(strata: readonly Stratum[]): number {
  let chances = [1];
  let observed = 0;
  for (const stratum of strata) {
    const task = hypergeometric(stratum);
    chances = convolve(chances, task.chances);
    observed += stratum.candidate.passes - task.least;
  }
  const tail = Math.min(sum(chances.slice(0, observed + 1)), sum(chances.slice(observed)));
  // Twelve digits drop the rounding noise that could push an exact 0.05 over the line.
  return Math.min(1, Number((2 * tail).toPrecision(12)));
}

/** The p of the most lopsided outcome there is: one side passes every run, and the other none. */
export function smallestP(sizes: readonly Stratum<number>[]): number {
  const logOutcomes = sum(
    sizes.map(({ candidate, baseline }) => logChoose(candidate + baseline, candidate)),
  );
  return Math.min(1, Number((2 * Math.exp(-logOutcomes)).toPrecision(12)));
}
