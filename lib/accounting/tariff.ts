import { type Extras, promptTokens, type Tokens } from "../system/tokens.ts";
import {
  canonicalModel,
  LIST_PRICES,
  LONG,
  LONG_PROMPT_TOKENS,
  priceOf,
  type Prices,
  type Rates,
  ratesFor,
} from "../bench/prices.ts";

/** All that a table says of one model. */
export interface Tariff {
  short: Rates;
  /** For a long prompt. The same as `short` where the model has one tier. */
  long: Rates;
}

/** What a provider bills for. */
export interface Usage {
  tokens: Tokens;
  extras?: Extras;
  /** The size of the prompt that sets the tier, where `tokens` are not those of just one call. */
  prompt?: number;
}

/** What older CLIs charge in place of the built-in rates. Used only to split their totals. */
const EARLIER_RATES: Record<string, Partial<Rates>[]> = {
  "claude-sonnet-5-5": [{ cache_read: 0.2 }],
};

/** A user's row keeps the fees of the built-in row that it replaces, unless it has its own. */
export function tariffFor(prices: Prices, model: string): Tariff | null {
  const name = model.replace(LONG, "");
  const row = ratesFor(prices, name);
  if (row === null) return null;
  const short = { ...ratesFor(LIST_PRICES, name), ...row };
  const above = ratesFor(LIST_PRICES, name + LONG)?.above;
  return { short, long: { ...short, above, ...ratesFor(prices, name + LONG) } };
}

/** Every tariff that a CLI may have used for the model, likeliest first. */
export function likelyTariffs(prices: Prices, model: string): Tariff[] {
  const listed = tariffFor(LIST_PRICES, model);
  const earlier = (EARLIER_RATES[canonicalModel(model)] ?? []).map((change) =>
    listed && { short: { ...listed.short, ...change }, long: { ...listed.long, ...change } }
  );
  return [listed, ...earlier, tariffFor(prices, model)].filter((tariff) => tariff !== null);
}

/** Null where the tariff lacks a rate that the call needs. */
export function priceCall(usage: Usage, tariff: Tariff | null): number | null {
  if (tariff === null) return null;
  const { tokens, extras = {}, prompt = promptTokens(tokens) } = usage;
  const rates = prompt > (tariff.long.above ?? LONG_PROMPT_TOKENS) ? tariff.long : tariff.short;
  const fast = extras.fast ? rates.fast : 1;
  const region = extras.usOnly ? rates.us_only : 1;
  const perSearch = extras.searches ? rates.web_search : 0;
  if (fast === undefined || region === undefined || perSearch === undefined) return null;
  return priceOf(tokens, rates) * fast * region + perSearch * (extras.searches ?? 0);
}
