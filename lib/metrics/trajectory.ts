/** The least-squares slope of the pass rate, per milestone. Null with fewer than two. */
export function contextRotSlope(trajectory: readonly number[]): number | null {
  if (trajectory.length < 2) return null;
  const offsets = trajectory.map((_, i) => i - (trajectory.length - 1) / 2);
  // Rates are taken from the first, so that a flat line is exactly 0.
  const covariance = offsets.reduce(
    (sum, offset, i) => sum + offset * (trajectory[i] - trajectory[0]),
    0,
  );
  return covariance / offsets.reduce((sum, offset) => sum + offset * offset, 0);
}
