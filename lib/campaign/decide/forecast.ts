import { historyOf } from "../../analysis/dataset/load_runs.ts";
import { priceMatrix } from "../../analysis/forecast/price.ts";
import { amplePairs } from "../../analysis/sequential/rule.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { armsToRun, type Terms } from "../../store/decisions.ts";
import { campaignSpend } from "../spend.ts";

/** What a budget can decide, with the keys of `--json`. */
export interface BudgetForecast {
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
): BudgetForecast {
  const { out, settings, usdPerRun } = campaign;
  const { earlier } = historyOf(out, campaign);
  const spent = campaignSpend(campaign, settings.prices);
  const round = armsToRun(terms)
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
