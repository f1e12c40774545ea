import type { Score } from "../store/score.ts";
import type { MetricContext } from "./context.ts";
import type { Metric, NewLedger } from "./metric.ts";
import { METRICS } from "./registry.ts";
import { allFields, fieldsOf, type MetricScores } from "./stored.ts";

/** The fields of an earlier score. A damaged one is no obstacle to making a new one. */
function earlierFields(metric: Metric, { run }: MetricContext): object {
  const stored = run?.earlierScore ? allFields(run.earlierScore) : {};
  return metric.fields.safeParse(stored).data ?? {};
}

/** Measures every metric, in order. `requested` names those to add that run only on request. */
export async function measureMetrics(
  context: MetricContext,
  requested: readonly string[] = [],
): Promise<MetricScores> {
  const fields = {};
  for (const metric of METRICS) {
    const isDue = !metric.onRequest || requested.includes(metric.name);
    const options = metric.options?.parse(context.task.trust) ?? {};
    const values = isDue ? await metric.measure(context, options) : earlierFields(metric, context);
    Object.assign(fields, metric.fields.parse(values));
  }
  // score.json has `conformance` at its top level.
  const { conformance, ...trust } = fields as Pick<Score, "conformance">;
  return { trust, conformance };
}

/** A score's `trust`, with its money brought in line with a rebuilt ledger. */
export function reaccountMetrics(score: MetricScores, ledger: NewLedger): Score["trust"] {
  if (score.trust === null) return null;
  const changes = METRICS.map((metric) => metric.reaccount?.(fieldsOf(metric, score), ledger));
  return Object.assign({}, score.trust, ...changes);
}
