import { ALPHA, normalCdf, normalQuantile } from "./distributions.ts";

/**
 * The share of alpha that each look may use, by Lan and DeMets' O'Brien-Fleming spending function.
 * A look tests at its own share alone. The shares sum to 1, so the error rate holds for any test,
 * with no appeal to normality. `looks` are reps, rising.
 */
export function lookShares(looks: readonly number[]): number[] {
  const z = normalQuantile(ALPHA / 2);
  const last = looks[looks.length - 1];
  const spent = looks.map((reps) =>
    reps === last ? 1 : 2 * normalCdf(z / Math.sqrt(reps / last)) / ALPHA
  );
  // A very early look's share underflows, and a level of 0 has no interval.
  return spent.map((share, i) => Math.max(1e-12, share - (spent[i - 1] ?? 0)));
}
