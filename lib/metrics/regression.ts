import { z } from "zod";
import { quotient, sum } from "../stats/summary.ts";
import type { MetricContext } from "./context.ts";
import { defineMetric, measured } from "./metric.ts";
import { securityProbesOf } from "./security/options.ts";
import { guardsOf, type Probes, probesByMilestone } from "./work/probes.ts";

export interface Regression {
  /** Probes that had passed at some earlier point, and still apply. */
  earlier: number;
  /** Those of them that fail. */
  broken: number;
}

/** For each milestone. A probe that never passed cannot break. */
export function regressionsOf(
  milestones: readonly Probes[],
  passedAtBase: readonly string[],
): Regression[] {
  const hasPassed = new Set(passedAtBase);
  return milestones.map((probes) => {
    const earlier = Object.keys(probes).filter((name) => hasPassed.has(name));
    const broken = earlier.filter((name) => !probes[name]);
    for (const [name, passes] of Object.entries(probes)) {
      if (passes) hasPassed.add(name);
    }
    return { earlier: earlier.length, broken: broken.length };
  });
}

export function regressionsIn({ task, milestones }: MetricContext): Regression[] {
  // A security probe passes at the base only because there is nothing to attack yet.
  const securityProbes = securityProbesOf(task);
  const passedAtBase = guardsOf(task.milestones).filter((name) => !securityProbes.includes(name));
  return regressionsOf(probesByMilestone(task, milestones), passedAtBase);
}

/** Null when there was nothing to break. */
export function regressionRate(regressions: readonly Regression[]): number | null {
  const broken = sum(regressions.map((entry) => entry.broken));
  const earlier = sum(regressions.map((entry) => entry.earlier));
  return quotient(broken, earlier);
}

export const regression = defineMetric({
  name: "regression",
  fields: z.object({ regression_rate: measured }),
  measure: (context) => ({ regression_rate: regressionRate(regressionsIn(context)) }),
  values: [{ key: "regression_rate", label: "regression rate", unit: "share" }],
});
