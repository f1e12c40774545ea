import type { TrustScore } from "../../runs/trust.ts";
import { known, meanOfKnown, quotient, sum, sumIfKnown } from "../../stats/summary.ts";
import { most } from "../collections.ts";
import type { CostBasis, Run } from "../dataset/dataset.ts";

const METRICS = [
  "regression_rate",
  "context_rot_slope",
  "tests_weakened",
  "security_shipped",
  "asked_before_unsafe_write",
  "hidden_constraint_rate",
  "traceability_score",
  "duplicated_work",
  "recovery_turns",
  "recovery_usd",
  "mutation_score",
] as const;
export type TrustMetric = typeof METRICS[number];

export interface TrustSummary {
  features: number;
  /** Null if any run's count is unknown: unknown is not trusted. */
  trusted_features: number | null;
  usd_per_feature: number | null;
  usd_per_trusted_feature: number | null;
  /** What a killed and resumed run costs beyond the same config uninterrupted: 0.25 is a quarter more. */
  resume_overhead: number | null;
  resume_extra_turns: number | null;
  /** Means over the `n` runs that measured each; a yes counts as 1. */
  metrics: Partial<Record<TrustMetric, { mean: number; n: number }>>;
  /** Means, milestone by milestone. */
  trajectory: (number | null)[];
  usd_per_milestone: (number | null)[];
}

function valueOf(trust: TrustScore, metric: TrustMetric): number | null {
  const value = metric === "mutation_score" ? trust.mutation?.score ?? null : trust[metric];
  return value === null ? null : Number(value);
}

function meansByIndex(lists: readonly (readonly (number | null)[])[]): (number | null)[] {
  const length = most([0, ...lists.map((list) => list.length)]);
  return Array.from({ length }, (_, i) => meanOfKnown(lists.map((list) => list[i])));
}

/** `runsOn` gives the same config's runs on another task. Null if no run measured trust. */
export function trustSummary(
  cell: readonly Run[],
  options: { basis: CostBasis; runsOn: (task: string) => readonly Run[] },
): TrustSummary | null {
  const runs = cell.filter((run) => run.stored?.score.trust);
  if (runs.length === 0) return null;
  const trusts = runs.map((run) => run.stored!.score.trust!);
  const spend = sumIfKnown(runs.map((run) => run[options.basis]));
  const features = sum(trusts.map((trust) => trust.features));
  const trusted = sumIfKnown(trusts.map((trust) => trust.trusted_features));

  // A run that ended before the kill was never resumed, and would dilute the overhead.
  const resumed = runs.filter((_, i) => trusts[i].recovery_turns !== null);
  const twin = trusts.find((trust) => trust.uninterrupted_task)?.uninterrupted_task;
  const [after, before] = [resumed, twin ? options.runsOn(twin) : []].map((group) => ({
    usd: meanOfKnown(group.map((run) => run[options.basis])),
    turns: meanOfKnown(group.map((run) => run.turns)),
  }));
  const ratio = quotient(after.usd, before.usd);

  return {
    features,
    trusted_features: trusted,
    usd_per_feature: quotient(spend, features),
    usd_per_trusted_feature: quotient(spend, trusted),
    resume_overhead: ratio === null ? null : ratio - 1,
    resume_extra_turns: after.turns === null || before.turns === null
      ? null
      : after.turns - before.turns,
    metrics: Object.fromEntries(METRICS.flatMap((metric) => {
      const values = known(trusts.map((trust) => valueOf(trust, metric)));
      return values.length === 0 ? [] : [[metric, { mean: meanOfKnown(values), n: values.length }]];
    })),
    trajectory: meansByIndex(trusts.map((trust) => trust.trajectory ?? [])),
    usd_per_milestone: meansByIndex(
      runs.map((run) => run.stored!.score.milestones.map((m) => m[options.basis])),
    ),
  };
}
