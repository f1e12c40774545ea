import type { Prices } from "../bench/prices.ts";
import { tokens } from "../system/tokens.ts";
import { sum } from "../stats/summary.ts";
import { COMPACTION } from "./attribute.ts";
import { callsByModel } from "./model_names.ts";
import { sumDollars } from "./money.ts";
import { type Call, type Split, splitModel } from "./split_model.ts";
import type { Spend } from "./totals.ts";

/** Spend in the CLI's total that no call in the stream explains. */
export const UNSEEN_CALLS = "(fallback and other calls)";

/**
 * Splits what the CLI billed for a turn between its calls. The charges sum to `spend.usd`.
 * A model whose price the CLI only guessed comes on top of that, at the table's price.
 */
export function splitBill(
  spend: Spend,
  context: { calls: readonly Call[]; compacted: boolean; prices: Prices },
): Split {
  const unseen = { stage: context.compacted ? COMPACTION : UNSEEN_CALLS, subagent: false };
  const byModel = callsByModel(context.calls, spend);
  const splits = Object.entries(spend.models).map(([model, billed]) => {
    const calls = byModel.get(model) ?? [];
    return { billed, ...splitModel(model, billed, { calls, unseen, prices: context.prices }) };
  });
  const charges = splits.flatMap((split) => split.charges);
  const reported = splits.filter(({ billed }) => !billed.guessed).flatMap((split) => split.charges);
  const gap = spend.usd - sum(reported.map((charge) => charge.usd ?? 0));
  if (Math.abs(gap) > 1e-10) {
    // With no tokens at all, the table has nothing to price.
    const usdList = splits.length > 0 ? 0 : null;
    charges.push({ account: unseen, model: "", tokens: tokens(), usd: gap, usdList });
  }
  return { charges, callsUsd: sumDollars(splits.map((split) => split.callsUsd)) };
}
