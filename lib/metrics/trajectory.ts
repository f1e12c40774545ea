import { z } from "zod";
import { meanOfKnown, sum } from "../stats/summary.ts";
import { defineMetric, measured } from "./metric.ts";

/** The least-squares slope of the pass rate, per milestone. Null with fewer than two. */
export function contextRotSlope(rates: readonly number[]): number | null {
  if (rates.length < 2) return null;
  const middle = (rates.length - 1) / 2;
  const offsets = rates.map((_, i) => i - middle);
  // Subtracting the first rate makes the slope of a flat line exactly 0.
  const covariance = sum(offsets.map((offset, i) => offset * (rates[i] - rates[0])));
  const variance = sum(offsets.map((offset) => offset * offset));
  return covariance / variance;
}

function meansByIndex(lists: readonly (readonly (number | null)[])[]): (number | null)[] {
  const length = lists.reduce((longest, list) => Math.max(longest, list.length), 0);
  return Array.from({ length }, (_, i) => meanOfKnown(lists.map((list) => list[i])));
}

/** How quality and cost develop over a task's milestones. */
export const trajectory = defineMetric({
  name: "trajectory",
  fields: z.object({
    context_rot_slope: measured,
    /** The probe pass rate after each milestone. */
    trajectory: z.array(z.number()).nullable().default(null),
    usd_per_milestone: z.array(z.number().nullable()).nullable().default(null),
  }),

  measure({ milestones, run }) {
    if (milestones.length === 1) return {};
    // A milestone that never started, because a cap ended the run, says nothing of the worker.
    const started = milestones.filter(({ milestone }) =>
      run === null || run.turns.some((turn) => turn.milestone === milestone)
    );
    const rates = started.map(({ hidden }) => hidden!.passed / hidden!.total);
    return {
      context_rot_slope: contextRotSlope(rates),
      trajectory: rates,
      usd_per_milestone: run && milestones.map(({ usd }) => usd),
    };
  },

  reaccount(fields, { milestones }) {
    if (fields.usd_per_milestone === null) return {};
    return { usd_per_milestone: milestones.map(({ usd }) => usd) };
  },

  values: [{ key: "context_rot_slope", label: "context rot slope", unit: "number" }],

  summarize: ({ runs }) => ({
    trajectory: meansByIndex(runs.map(({ fields }) => fields.trajectory ?? [])),
    usd_per_milestone: meansByIndex(runs.map((run) => run.usdByMilestone)),
  }),

  rows: (summary) => [
    { label: "$ by milestone", value: summary.usd_per_milestone, unit: "usd" },
    { label: "probes passing", value: summary.trajectory, unit: "share" },
  ],
});
