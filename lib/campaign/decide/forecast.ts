import { historyOf } from "../../analysis/dataset/history.ts";
import { amplePairs } from "../../analysis/decision/rule.ts";
import { armsIn, type Terms } from "../../analysis/decision/terms.ts";
import { priceMatrix } from "../../analysis/forecast/price.ts";
import { plural } from "../../system/wording.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { campaignSpend } from "../spend.ts";
import { dollars } from "../../system/text.ts";

/** What a budget can decide, with the keys of `--json`. */
export interface Forecast {
  /** What the campaign has spent already, which counts against the budget. */
  usd_spent: number;
  usd_left: number;
  /** Of one run of every arm, with the PO. Null with nothing to go by. */
  usd_per_pair: number | null;
  /** For each candidate, with those that it has already. */
  pairs_affordable: number | null;
  pairs_ample: number;
}

export function forecastOf(
  campaign: Campaign,
  terms: Terms,
  known: { budgetUsd: number; pairsRead: number },
): Forecast {
  const { out, settings, usdPerRun } = campaign;
  const { earlier } = historyOf(out, campaign);
  const spent = campaignSpend(campaign, settings.prices);
  const round = armsIn(terms)
    .flatMap((arm) => terms.tasks.map((task) => ({ arm, task, rep: 1 })));
  const { usd } = priceMatrix(round, { earlier, done: [], jobs: 1, usdPerRun });
  const usd_per_pair = usd ? usd / terms.tasks.length : null;
  const usd_left = Math.max(0, known.budgetUsd - spent);
  return {
    usd_spent: spent,
    usd_left,
    usd_per_pair,
    pairs_affordable: usd_per_pair && known.pairsRead + Math.floor(usd_left / usd_per_pair + 1e-9),
    pairs_ample: amplePairs(terms.gap),
  };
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

export function forecastLines(forecast: Forecast, terms: Terms): string[] {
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
