import type { Probes } from "./regression.ts";

/** The share of the constraints that hold. Null if none of them was probed. */
export function hiddenConstraintRate(
  constraints: readonly string[],
  probes: Probes,
): number | null {
  const probed = constraints.filter((id) => id in probes);
  return probed.length === 0 ? null : probed.filter((id) => probes[id]).length / probed.length;
}
