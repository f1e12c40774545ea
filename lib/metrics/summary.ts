import { known, meanOfKnown } from "../stats/summary.ts";
import type { Metric, MetricRow, RunSpend } from "./metric.ts";
import { METRICS } from "./registry.ts";
import { fieldsOf, type MetricScores, readValue } from "./stored.ts";

type Means = Record<string, { mean: number; n: number }>;

/** `trust` of a cell in results.json. Its other keys come from each metric's `summarize`. */
export interface MetricsSummary {
  /** Means over the `n` runs that measured each value. */
  metrics: Means;
  [key: string]: unknown;
}

function meansOf(metric: Metric, runs: readonly { fields: Record<string, unknown> }[]): Means {
  const means: Means = {};
  for (const value of metric.values ?? []) {
    const numbers = known(runs.map(({ fields }) => readValue(value, fields)));
    const mean = meanOfKnown(numbers);
    if (mean !== null) means[value.key] = { mean, n: numbers.length };
  }
  return means;
}

/** Sums up one arm's runs of one task. `runsOf` gives the same arm's runs of another task. */
export function summarizeMetrics(
  scored: readonly (RunSpend & { score: MetricScores })[],
  runsOf: (task: string) => RunSpend[],
): MetricsSummary {
  const totals: Record<string, unknown> = {};
  const metrics: Means = {};
  for (const metric of METRICS) {
    const runs = scored.map(({ score, ...spend }) => ({
      ...spend,
      fields: fieldsOf(metric, score),
    }));
    Object.assign(totals, metric.summarize?.({ runs, runsOf }));
    Object.assign(metrics, meansOf(metric, runs));
  }
  // results.json has the long lists last.
  const entries = Object.entries(totals);
  return {
    ...Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value))),
    metrics,
    ...Object.fromEntries(entries.filter(([, value]) => Array.isArray(value))),
  };
}

/** The report's rows for one summary. Every summary gives the same labels in the same order. */
export function metricRows(summary: MetricsSummary): MetricRow[] {
  return METRICS.flatMap((metric) => {
    const means = (metric.values ?? []).map(({ key, label, unit }): MetricRow => {
      const found = summary.metrics[key];
      return { label, unit, value: found?.mean ?? null, runs: found?.n };
    });
    return [...metric.rows?.(summary) ?? [], ...means];
  });
}
