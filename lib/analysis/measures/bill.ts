// The typical run's ratio has the interval, but a team pays the sum. A saving must show in both.

/** A value at a limit must not fail by floating-point noise. */
export const ROUNDING = 1e-9;

/** The bill has no interval, so half of the saving is asked of it. */
export function highestSavingBill(saving: number): number {
  return 1 - saving / 2;
}

export function billSaves(billRatio: number | null, saving: number): boolean {
  return billRatio !== null && billRatio <= highestSavingBill(saving) + ROUNDING;
}

/** What a candidate's run counts as when it claims a saving: an inexact cost saves nothing. */
export function worstCost(
  candidate: { usd: number | null; isLowerBound?: boolean },
  baselineUsd: number,
): number {
  const { usd, isLowerBound } = candidate;
  return usd === null || isLowerBound ? Math.max(usd ?? 0, baselineUsd) : usd;
}
