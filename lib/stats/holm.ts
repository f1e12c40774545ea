/** Holm's step-down correction, in the order given. A null is no test, and does not count. */
export function holm(ps: readonly (number | null)[]): (number | null)[] {
  const tests = ps.flatMap((p, index) => p === null ? [] : [{ p, index }]).sort((a, b) =>
    a.p - b.p
  );
  const adjusted: (number | null)[] = ps.map(() => null);
  let floor = 0;
  tests.forEach(({ p, index }, rank) => {
    floor = Math.min(1, Math.max(floor, Number((p * (tests.length - rank)).toPrecision(12))));
    adjusted[index] = floor;
  });
  return adjusted;
}
