import type { Prices, Rates } from "../bench/prices.ts";
import { likelyTariffs, priceCall, type Tariff, tariffFor, type Usage } from "./tariff.ts";
import type { ModelTotal } from "../store/agent_event.ts";
import {
  promptTokens,
  sumTokens,
  TOKEN_KINDS,
  type Tokens,
  tokens,
  totalTokens,
} from "../system/tokens.ts";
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

/**
 * Shares `extra` between calls by their size, in whole tokens that sum to it.
 * Each call stays in the price tier of its own prompt.
 */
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
  // The stream gives only part of these calls' tokens. The total has the rest.
  const partial = calls.filter((call) => !call.final && (call.thread !== null || call.unstreamed));
  const left = tokensLeft(billed, sumTokens(finished.map((call) => call.tokens)));
  // A subagent's call that was cut off is in no total.
  const counted = totalTokens(left) > 0 ? partial : [];
  const rest = tokensLeft(left, sumTokens(counted.map((call) => call.tokens)));
  if (counted.length === 0 || compacted) return { seen: [...finished, ...counted], rest };
  return { seen: [...finished, ...spread(rest, counted)], rest: tokens() };
}

/**
 * The ways in which unseen calls may have been billed, likeliest first. A total does not say how
 * many calls there were or in which mode they ran, and may not say how long a write was cached.
 */
function possibleUsages(
  rest: Tokens,
  { searches, like }: { searches: number; like?: Call },
): Usage[] {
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

/** Like `priceCall`, but ignores extras that have no rate. That will do to share a known sum. */
function weigh(usage: Usage, tariff: Tariff): number {
  return priceCall(usage, tariff) ?? priceCall({ ...usage, extras: {} }, tariff) ?? 0;
}

/** Null if the price depends on whether the tokens were one long call or many short ones. */
function priceInAnyTier(usage: Usage, tariff: Tariff | null): number | null {
  const asMany = priceCall({ ...usage, prompt: 0 }, tariff);
  const asOne = priceCall({ ...usage, prompt: promptTokens(usage.tokens) }, tariff);
  return asMany === asOne ? asOne : null;
}

/** One way in which the CLI may have reached its sum for a model. */
interface Explanation {
  tariff: Tariff;
  unseen: Usage;
  seenUsd: number;
  /** Of the seen and the unseen calls together. */
  usd: number;
}

function explanations(tariffs: readonly Tariff[], seen: Call[], usages: Usage[]): Explanation[] {
  return tariffs.flatMap((tariff) => {
    const seenUsd = sum(seen.map((call) => weigh(call, tariff)));
    return usages.map((unseen) => {
      return { tariff, unseen, seenUsd, usd: seenUsd + weigh(unseen, tariff) };
    });
  });
}

/** Splits what the CLI billed for one model between its calls, and `unseen` for the rest. */
export function splitModel(
  model: string,
  billed: ModelTotal,
  context: { calls: readonly Call[]; unseen: Account; prices: Prices },
): Split {
  const { calls, prices } = context;
  const { seen, rest } = reconcile(billed.tokens, calls, context.unseen.stage === COMPACTION);
  const seenSearches = sum(seen.map((call) => call.extras?.searches ?? 0));
  const searches = Math.max(0, (billed.searches ?? 0) - seenSearches);
  const hasUnseen = totalTokens(rest) > 0 || searches > 0;
  // An alias with no row is priced as the model that answered to it.
  const names = [model, ...calls.map((call) => call.model)];
  const pricedAs = names.find((name) => tariffFor(prices, name)) ?? model;
  const table = tariffFor(prices, pricedAs);
  const tariffs = billed.guessed ? [] : likelyTariffs(prices, pricedAs);
  const isPriced = tariffs.length > 0;

  const usages = possibleUsages(rest, { searches, like: seen.at(-1) });
  const candidates = explanations(isPriced ? tariffs : [UNPRICED], seen, usages);
  // The explanation that reproduces the CLI's own sum is the one that it used.
  const exact = candidates.find(({ usd }) => isPriced && Math.abs(usd - billed.usd) < SAME_USD);
  const [allShort, allLong] = candidates;
  const { tariff, unseen, seenUsd, usd } = exact ?? allShort;
  // A sum between these two means that the unseen calls fell in both tiers, so the gap is theirs.
  const inBothTiers = !exact && allShort.usd < billed.usd && billed.usd < allLong.usd;
  // Any other gap is shared between all calls in proportion.
  const proportion = usd > 0 ? billed.usd / usd : 0;
  const scale = inBothTiers ? 1 : proportion;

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
  return { charges, callsUsd: isPriced || seen.length === 0 ? seenUsd : null };
}
