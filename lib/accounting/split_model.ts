import type { Prices, Rates } from "../bench/prices.ts";
import { likelyTariffs, priceCall, type Tariff, tariffFor, type Usage } from "../bench/tariff.ts";
import type { ModelTotal } from "../events/agent_event.ts";
import {
  promptTokens,
  sumTokens,
  TOKEN_KINDS,
  type Tokens,
  tokens,
  totalTokens,
} from "../events/tokens.ts";
import { sum } from "../stats/summary.ts";
import { type Account, type Attribution, COMPACTION } from "./attribute.ts";
import { tokensLeft } from "./totals.ts";

export interface Charge {
  account: Account;
  model: string;
  tokens: Tokens;
  usd: number | null;
  /** At the price table. */
  usdList: number | null;
}

export interface Split {
  charges: Charge[];
  /** The calls that were seen, priced one by one. */
  callsUsd: number | null;
}

export type Call = Attribution["calls"][number] & Usage;

/** For a model with no known price, only the proportions matter. */
const USUAL_PROPORTIONS: Rates = {
  input: 1,
  output: 5,
  cache_read: 0.1,
  cache_write: 1.25,
  cache_write_1h: 2,
};
const UNPRICED: Tariff = { short: USUAL_PROPORTIONS, long: USUAL_PROPORTIONS };

const SAME_USD = 1e-9;

/** Shares `extra` between calls by their size, in whole tokens that sum to it. Each keeps its tier. */
function spread(extra: Tokens, calls: readonly Call[]): Call[] {
  const weights = calls.map((call) => totalTokens(call.tokens) || 1);
  const whole = sum(weights);
  let passed = 0;
  return calls.map((call, index) => {
    const from = passed / whole;
    passed += weights[index];
    const to = passed / whole;
    const share = tokens();
    for (const kind of TOKEN_KINDS) {
      share[kind] = Math.round(extra[kind] * to) - Math.round(extra[kind] * from);
    }
    return { ...call, prompt: promptTokens(call.tokens), tokens: sumTokens([call.tokens, share]) };
  });
}

/** The calls that the total holds, and the tokens that none of them explains. */
function reconcile(
  billed: Tokens,
  calls: readonly Call[],
  compacted: boolean,
): { seen: Call[]; rest: Tokens } {
  const finished = calls.filter((call) => call.final);
  const sketched = calls.filter((call) => !call.final && (call.thread !== null || call.unstreamed));
  const left = tokensLeft(billed, sumTokens(finished.map((call) => call.tokens)));
  // A subagent's call that was cut off is in no total.
  const counted = totalTokens(left) > 0 ? sketched : [];
  const rest = tokensLeft(left, sumTokens(counted.map((call) => call.tokens)));
  if (counted.length === 0 || compacted) return { seen: [...finished, ...counted], rest };
  return { seen: [...finished, ...spread(rest, counted)], rest: tokens() };
}

/**
 * The ways in which unseen calls may have been billed, likeliest first. A total does not say how many
 * calls they were or how they ran, and may not say how long a write was cached.
 */
function readingsOf(rest: Tokens, { searches, like }: { searches: number; like?: Call }): Usage[] {
  const longWrites = {
    ...rest,
    cache_write: 0,
    cache_write_1h: rest.cache_write + rest.cache_write_1h,
  };
  const { fast = false, usOnly = false } = like?.extras ?? {};
  const modes = [fast, !fast].flatMap((fast) =>
    [usOnly, !usOnly].map((usOnly) => ({ fast, usOnly, searches }))
  );
  return modes.flatMap((extras) =>
    [rest, longWrites].flatMap((tokens) =>
      [0, promptTokens(rest)].map((prompt) => ({ tokens, extras, prompt }))
    )
  );
}

/** Like `priceCall`, but leaves out the extras that have no rate: enough for a share of a known sum. */
function weigh(usage: Usage, tariff: Tariff): number {
  return priceCall(usage, tariff) ?? priceCall({ ...usage, extras: {} }, tariff) ?? 0;
}

/** Null where the price turns on how many calls the tokens were spread over. */
function priceInAnyTier(usage: Usage, tariff: Tariff | null): number | null {
  const [asMany, asOne] = [0, promptTokens(usage.tokens)].map((prompt) =>
    priceCall({ ...usage, prompt }, tariff)
  );
  return asMany === asOne ? asOne : null;
}

/** Splits what the CLI billed for one model between its calls, and `unseen` for the rest. */
export function splitModel(
  model: string,
  billed: ModelTotal,
  context: { calls: readonly Call[]; unseen: Account; prices: Prices },
): Split {
  const { calls, prices } = context;
  const { seen, rest } = reconcile(billed.tokens, calls, context.unseen.stage === COMPACTION);
  const searches = Math.max(
    0,
    (billed.searches ?? 0) - sum(seen.map((call) => call.extras?.searches ?? 0)),
  );
  const hasUnseen = totalTokens(rest) > 0 || searches > 0;
  // An alias with no row is priced as the model that answered to it.
  const pricedAs =
    [model, ...calls.map((call) => call.model)].find((name) => tariffFor(prices, name)) ?? model;
  const table = tariffFor(prices, pricedAs);
  const known = billed.guessed ? [] : likelyTariffs(prices, pricedAs);
  const unseenReadings = readingsOf(rest, { searches, like: seen.at(-1) });

  // The reading that reproduces the CLI's own sum is the one that it used.
  const readings = (known.length > 0 ? known : [UNPRICED]).flatMap((tariff) => {
    const seenUsd = sum(seen.map((call) => weigh(call, tariff)));
    return unseenReadings.map((unseen) => ({
      tariff,
      unseen,
      seenUsd,
      usd: seenUsd + weigh(unseen, tariff),
    }));
  });
  const exact = known.length > 0
    ? readings.find(({ usd }) => Math.abs(usd - billed.usd) < SAME_USD)
    : undefined;
  const { tariff, unseen, seenUsd, usd } = exact ?? readings[0];
  // Unseen calls in both tiers cost something between the two. Any other gap is shared in proportion.
  const inBothTiers = !exact && usd < billed.usd && billed.usd < readings[1].usd;
  const scale = inBothTiers ? 1 : usd > 0 ? billed.usd / usd : 0;

  const charge = (
    part: Usage & { account: Account },
    share: number,
    usdList: number | null,
  ): Charge => ({
    account: part.account,
    model,
    tokens: part.tokens,
    usd: billed.guessed ? usdList : share,
    usdList,
  });
  const charges = seen.map((call) =>
    charge(call, weigh(call, tariff) * scale, priceCall(call, table))
  );
  if (hasUnseen) {
    const share = inBothTiers ? billed.usd - seenUsd : weigh(unseen, tariff) * scale;
    const usdList = exact ? priceCall(unseen, table) : priceInAnyTier(unseen, table);
    charges.push(charge({ ...unseen, account: context.unseen }, share, usdList));
  }
  return { charges, callsUsd: known.length > 0 || seen.length === 0 ? seenUsd : null };
}
