import type { Score } from "../store/score.ts";
import { UsageError } from "../system/errors.ts";
import type { Metric, MetricValue } from "./metric.ts";
import { METRICS } from "./registry.ts";

/** The part of score.json that the metrics write. */
export type MetricScores = Pick<Score, "trust" | "conformance">;

type Fields = Record<string, unknown>;

export function allFields({ trust, conformance }: MetricScores): Fields {
  return { ...trust, conformance };
}

/** One metric's fields of a score that has `trust`, checked by the metric's schema. */
export function fieldsOf(metric: Metric, score: MetricScores): Fields {
  const parsed = metric.fields.safeParse(allFields(score));
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new UsageError(`score.json is damaged: trust.${path.join(".")}: ${message}`);
}

/** Throws if a metric's fields are damaged. */
export function checkMetricFields(score: MetricScores): void {
  if (score.trust === null) return;
  for (const metric of METRICS) fieldsOf(metric, score);
}

export function readValue(value: MetricValue<Fields>, fields: Fields): number | null {
  const found = value.read ? value.read(fields) : fields[value.key];
  return found === null || found === undefined ? null : Number(found);
}

/** The values that runs.csv and `show` give for a run. All are null if it has no metrics. */
export function perRunValues(
  score: MetricScores | null,
): { key: string; label: string; value: number | null }[] {
  return METRICS.flatMap((metric) => {
    const listed = (metric.values ?? []).filter(({ perRun }) => perRun);
    return listed.map((value) => ({
      key: value.key,
      label: value.label,
      value: score?.trust ? readValue(value, fieldsOf(metric, score)) : null,
    }));
  });
}

/** What the metrics found in a run, as sentences. */
export function metricRemarks(score: MetricScores): string[] {
  return METRICS.flatMap((metric) => {
    // With no `trust`, a metric whose fields have no defaults has nothing to say.
    const fields = metric.fields.safeParse(allFields(score)).data;
    return fields && metric.remarks ? metric.remarks(fields) : [];
  });
}
