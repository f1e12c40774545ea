/** Drops the noise of binary fractions, far below any real amount. */
export function tidy(value: number): number {
  return Math.round(value * 1e12) / 1e12;
}

/** Null if any part is unknown. */
export function sumDollars(parts: readonly (number | null)[]): number | null {
  return parts.includes(null) ? null : sumKnown(parts);
}

/** A lower bound: the parts that are known. */
export function sumKnown(parts: readonly (number | null)[]): number {
  return tidy(parts.reduce<number>((sum, part) => sum + (part ?? 0), 0));
}

/** A lower bound of $0 says nothing. */
export function isUnknownCost(cost: { usd: number | null; usd_is_lower_bound: boolean }): boolean {
  return cost.usd === null || (cost.usd === 0 && cost.usd_is_lower_bound);
}
