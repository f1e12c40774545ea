/** Holm's step-down correction, in the order given. A null is no test, and does not count. */
export function holm(ps: readonly (number | null)[]): (number | null)[] {
  const tests = ps
    .flatMap((p, index) => p === null ? [] : [{ p, index }])
    .sort((a, b) => a.p - b.p);
  const adjusted: (number | null)[] = ps.map(() => null);
  let highestSoFar = 0;
  for (const [rank, { p, index }] of tests.entries()) {
    // Twelve digits drop the rounding noise of the product.
    const scaled = Number((p * (tests.length - rank)).toPrecision(12));
    highestSoFar = Math.min(1, Math.max(highestSoFar, scaled));
    adjusted[index] = highestSoFar;
  }
  return adjusted;
}
