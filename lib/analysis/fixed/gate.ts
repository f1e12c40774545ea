import type { Interval } from "../../stats/distributions.ts";
import { rateOverTasks } from "../../stats/pass_rate.ts";
import { quotient, sum, sumIfKnown } from "../../stats/summary.ts";
import { listed, percent, plural, times } from "../../system/wording.ts";
import type { Compared, Comparison, Survival } from "../comparison/comparison.ts";
import { type Run, tally } from "../dataset/dataset.ts";
import { ROUNDING } from "../measures/bill.ts";
import type { Pair } from "../measures/pairing.ts";
import type { FixedCompared } from "./compare.ts";
import type { FixedTerms } from "./terms.ts";

const fails = (reason: string): Survival => ({ survives: false, reason });

function shortOfMinimums(
  { comparison: { look }, pairs }: Compared,
  terms: FixedTerms,
): Survival | null {
  if (pairs.length < terms.minTasks) {
    return fails(
      `it was compared on ${plural(pairs.length, "task")}, and the rule needs ${terms.minTasks}`,
    );
  }
  // The registration itself allows a decided look to stop short.
  const needed = look?.decided ? Math.min(terms.minReps, look.reps) : terms.minReps;
  const short = pairs.filter(({ candidate, baseline }) =>
    Math.min(candidate.length, baseline.length) < needed
  );
  if (short.length === 0) return null;
  const tasks = listed(short.map(({ task }) => task));
  return fails(`the rule needs ${needed} scored reps a side, which it lacks on ${tasks}`);
}

function defaultRule({ quality, cost, tasks }: Comparison, { costCeiling }: FixedTerms): Survival {
  const costDecides = quality.verdict === "no-worse" ||
    (quality.verdict === "better" && costCeiling !== null);
  if (costDecides && cost.ratio !== null && cost.tasks < tasks.length) {
    return fails(
      `quality is ${quality.verdict}, ` +
        `but the cost ratio covers only ${cost.tasks} of ${tasks.length} tasks`,
    );
  }
  if (quality.verdict === "no-worse") {
    return {
      survives: cost.verdict === "cheaper",
      reason: `quality is no-worse, and cost is ${cost.verdict}`,
    };
  }
  if (quality.verdict !== "better") return fails(`quality is ${quality.verdict}`);
  if (costCeiling === null) {
    return { survives: true, reason: "quality is better, and no cost ceiling is registered" };
  }
  if (cost.ratio === null) {
    return fails("quality is better, but there is no cost ratio to hold to the ceiling");
  }
  // Both the bill and the typical run must keep to it.
  const ratio = Math.max(cost.ratio, cost.bill_ratio!);
  const survives = ratio <= costCeiling * (1 + ROUNDING);
  const place = `${survives ? "within" : "above"} the ceiling of ${times(costCeiling)}`;
  return { survives, reason: `quality is better, and ${times(ratio)} the cost is ${place}` };
}

/** Tasks count equally, in the passes and in the tokens. */
function passesPerThousandTokens(cells: readonly Run[][]): number | null {
  const passRates = cells.map((runs) => tally(runs).passes / runs.length);
  const meanTokens = cells.map((runs) =>
    quotient(sumIfKnown(runs.map((run) => run.output_tokens)), runs.length)
  );
  return quotient(1000 * sum(passRates), sumIfKnown(meanTokens));
}

function range({ low, high }: Interval): string {
  return `${percent(low)} to ${percent(high)}`;
}

function superClaudeRule(pairs: readonly Pair<Run>[]): Survival {
  const candidate = pairs.map((pair) => pair.candidate);
  const baseline = pairs.map((pair) => pair.baseline);

  const candidateRate = rateOverTasks(candidate.map(tally));
  const baselineRate = rateOverTasks(baseline.map(tally));
  const ranges = `${range(candidateRate)} against ${range(baselineRate)}`;
  if (candidateRate.low <= baselineRate.high) {
    return fails(`its interval is not wholly above the baseline's (${ranges})`);
  }

  const candidateYield = passesPerThousandTokens(candidate);
  const baselineYield = passesPerThousandTokens(baseline);
  if (candidateYield === null || baselineYield === null) {
    return fails("the rule needs every run's output_tokens, and some are unknown");
  }
  const survives = candidateYield >= baselineYield * (1 - ROUNDING);
  const yields = `${candidateYield.toPrecision(3)} against ${baselineYield.toPrecision(3)}`;
  return {
    survives,
    reason: `its interval is wholly above the baseline's (${ranges}), ` +
      `and passes per 1,000 output tokens ${survives ? "do not fall" : "fall"} (${yields})`,
  };
}

/** Whether a candidate earns its place under the rule in force. */
export function survival(compared: FixedCompared, terms: FixedTerms): Survival {
  const shortfall = shortOfMinimums(compared, terms);
  if (shortfall !== null) return shortfall;
  if (terms.rule === "superclaude") return superClaudeRule(compared.worst);
  return defaultRule(compared.comparison, terms);
}
