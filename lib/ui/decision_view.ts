import { countedPairs, type Standing } from "../analysis/sequential/reader.ts";
import type { OpenDecision } from "../campaign/decide/decide.ts";
import type { BudgetForecast } from "../campaign/decide/forecast.ts";
import { bettingInterval } from "../stats/betting.ts";
import type { Interval } from "../stats/distributions.ts";
import { runningRatioInterval } from "../stats/running_ratio.ts";
import type { Terms } from "../store/decisions.ts";
import { columns, dollars } from "../system/text.ts";
import { listed, plural, points, times } from "../system/wording.ts";

/** Cells on each side of zero, of ten points each. */
const HALF_BAR = 10;

/** The interval on a scale from −100 to +100 points, such as `·······━━━╋━━━━······`. */
function bar({ low, high }: Interval): string {
  return Array.from({ length: 2 * HALF_BAR + 1 }, (_, cell) => {
    const step = cell - HALF_BAR;
    if (step === 0) return low <= 0 && high >= 0 ? "╋" : "│";
    return step >= Math.round(low * HALF_BAR) && step <= Math.round(high * HALF_BAR) ? "━" : "·";
  }).join("");
}

/** A line for each candidate, with its intervals as they stand. */
export function standingLines(standings: readonly Standing[]): string {
  return columns(standings.map((standing) => {
    const quality = bettingInterval(standing);
    const cost = runningRatioInterval(standing.costs.logRatios, standings.length);
    const { billRatio } = standing.costs;
    return [
      standing.candidate,
      plural(countedPairs(standing), "pair"),
      bar(quality),
      `${points(quality.low)} to ${points(quality.high)} points`,
      billRatio === null ? "" : `bill ${times(billRatio)}`,
      cost ? `typical run ${times(cost.low)} to ${times(cost.high)}` : "",
      standing.verdict === "inconclusive" ? "" : standing.verdict,
    ];
  }));
}

function shortfall(pairs: number, ample: number): string[] {
  if (pairs >= ample) return [];
  const fittingGap = Math.ceil(200 / Math.sqrt(pairs));
  const widen = fittingGap < 100 ? `, or widen --gap to ${fittingGap}%` : "";
  const warning = "warning: only a large difference is likely to be decided. " +
    `Raise --budget${widen}.`;
  if (pairs >= ample / 2) return [warning];
  return [
    warning,
    "With so few pairs, a fixed matrix shows more for the money: see `flowbench plan`.",
  ];
}

export function forecastLines(forecast: BudgetForecast, terms: Terms): string[] {
  const { usd_spent, usd_left, usd_per_pair, pairs_affordable, pairs_ample } = forecast;
  const gap = Number((terms.gap * 100).toFixed(1));
  const need = `A gap of ${gap} points is mostly decided within ${pairs_ample} pairs.`;
  const money = usd_spent > 0
    ? `This campaign has spent ${dollars(usd_spent)} of the budget. The other ${dollars(usd_left)}`
    : `The budget of ${dollars(usd_left)}`;
  const arms = 1 + terms.candidates.length;
  if (pairs_affordable === null) {
    const limit = dollars(usd_left / (pairs_ample * arms));
    return [
      need,
      `${money} buys that many if a run costs at most ${limit}. ` +
      "Not every config has a priced run here yet; --usd-per-run gives a guess.",
    ];
  }
  const price = dollars(usd_per_pair! / arms);
  return [
    need,
    `${money} reaches to about ${plural(pairs_affordable, "pair")}, at ${price} a run.`,
    ...shortfall(pairs_affordable, pairs_ample),
  ];
}

export function outlookText({ terms, forecast }: OpenDecision): string {
  const question =
    `Is ${listed(terms.candidates)} ${terms.goal.replace("-", " ")} than ${terms.baseline}, ` +
    `on ${plural(terms.tasks.length, "task")}?`;
  return [question, ...forecastLines(forecast, terms)].join("\n");
}
