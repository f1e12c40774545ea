import { z } from "zod";
import { defineMetric, measured } from "./metric.ts";
import { type Probes, probesByMilestone } from "./work/probes.ts";

/** The share of the constraints that hold. Null if none of them was probed. */
export function hiddenConstraintRate(
  constraints: readonly string[],
  probes: Probes,
): number | null {
  const probed = constraints.filter((id) => id in probes);
  const met = probed.filter((id) => probes[id]);
  return probed.length === 0 ? null : met.length / probed.length;
}

export const hiddenConstraints = defineMetric({
  name: "hidden constraints",
  options: z.object({
    hiddenConstraints: z.array(z.string()).default([]).describe(
      "Requirements that only the repo gives away",
    ),
  }),
  references: (options) => ({ requirement: options.hiddenConstraints }),
  fields: z.object({ hidden_constraint_rate: measured }),

  measure({ task, milestones }, options) {
    const latestResults = Object.assign({}, ...probesByMilestone(task, milestones));
    return {
      hidden_constraint_rate: hiddenConstraintRate(options.hiddenConstraints, latestResults),
    };
  },

  values: [{ key: "hidden_constraint_rate", label: "hidden constraints met", unit: "share" }],
});
