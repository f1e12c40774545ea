import { z } from "zod";
import { promptTokens, TOKEN_KINDS, type Tokens } from "../system/tokens.ts";

const rate = z.number().min(0);

/** USD per million tokens. */
export const ratesSchema = z.strictObject({
  input: rate,
  output: rate,
  cache_read: rate,
  cache_write: rate,
  cache_write_1h: rate,
  fast: rate.optional().describe("What fast mode multiplies the rates by"),
  us_only: rate.optional().describe("What US-only inference multiplies the rates by"),
  web_search: rate.optional().describe("USD for one web search"),
  above: z.int().min(0).optional().describe(
    "On a MODEL[long] row: it is for prompts of more tokens than this",
  ),
});

export const pricesSchema = z.strictObject({
  date: z.string().describe("When these prices held"),
  models: z.record(z.string(), ratesSchema),
});

export type Rates = z.infer<typeof ratesSchema>;
export type Prices = z.infer<typeof pricesSchema>;

function anthropic(input: number, output: number, cacheRead: number): Rates {
  return {
    input,
    output,
    cache_read: cacheRead,
    cache_write: input * 1.25,
    cache_write_1h: input * 2,
    us_only: 1.1,
    web_search: 0.01,
  };
}

/** Ends the name of a model's row for long prompts. */
export const LONG = "[long]";
/** Where such a row starts unless it says otherwise, as OpenAI has it. */
export const LONG_PROMPT_TOKENS = 272_000;

/** A model's two rows, from its rates for input, output, a cache read and a cache write. */
function openAi(model: string, [input, output, read, write]: number[]): Record<string, Rates> {
  const scaled = (promptFactor: number, outputFactor: number): Rates => ({
    input: input * promptFactor,
    output: output * outputFactor,
    cache_read: read * promptFactor,
    cache_write: write * promptFactor,
    cache_write_1h: write * promptFactor,
  });
  return { [model]: scaled(1, 1), [`${model}${LONG}`]: scaled(2, 1.5) };
}

/** Its cache is written for the price of input. `long` are the rates above 200,000 tokens. */
function google(model: string, short: number[], long?: number[]): Record<string, Rates> {
  const rates = ([input, output]: number[]): Rates => (
    { input, output, cache_read: input / 10, cache_write: input, cache_write_1h: input }
  );
  return {
    [model]: rates(short),
    ...long && { [model + LONG]: { ...rates(long), above: 200_000 } },
  };
}

/** Claude rows are what Claude Code 2.1.358 charges. The rest are from OpenCode 1.19.5's list. */
export const LIST_PRICES: Prices = {
  date: "2026-12-25",
  models: {
    "claude-haiku-4-5": anthropic(1, 5, 0.1),
    "claude-haiku-5-5": anthropic(0.1, 0.5, 0.01),
    "claude-haiku-5-5[long]": { ...anthropic(0.5, 2.5, 0.05), above: 100_000 },
    "claude-sonnet-4-5": anthropic(3, 15, 0.3),
    "claude-sonnet-4-6": anthropic(3, 15, 0.3),
    "claude-sonnet-5": anthropic(2, 10, 0.2),
    "claude-sonnet-5-5": anthropic(2, 10, 0.1),
    "claude-sonnet-5-6": anthropic(2, 10, 0.1),
    "claude-opus-4-5": anthropic(5, 25, 0.5),
    "claude-opus-4-6": { ...anthropic(5, 25, 0.5), fast: 6 },
    "claude-opus-4-7": { ...anthropic(5, 25, 0.5), fast: 6 },
    "claude-opus-4-8": { ...anthropic(5, 25, 0.5), fast: 2 },
    "claude-opus-5": { ...anthropic(5, 25, 0.5), fast: 2 },
    "claude-opus-5-5": { ...anthropic(4, 20, 0.2), fast: 2 },
    "claude-opus-5-6": { ...anthropic(4, 20, 0.2), fast: 2 },
    "claude-fable-5": anthropic(10, 50, 1),
    "claude-fable-5-1": anthropic(10, 50, 0.25),
    "claude-fable-5-2": { ...anthropic(8, 40, 0.2), fast: 2 },
    // It has no rate for a cache write, which is then plain input.
    ...openAi("gpt-5.5", [5, 30, 0.5, 5]),
    ...openAi("gpt-5.6-luna", [0.2, 1.2, 0.02, 0.25]),
    ...openAi("gpt-5.6-sol", [4, 20, 0.4, 5]),
    ...openAi("gpt-5.6-terra", [2, 12, 0.2, 2.5]),
    ...openAi("gpt-6-astra", [10, 50, 1, 12.5]),
    ...openAi("gpt-6-luna", [0.1, 0.5, 0.01, 0.125]),
    ...openAi("gpt-6-sol", [2, 10, 0.2, 2.5]),
    ...openAi("gpt-6.1-sol", [2, 10, 0.1, 2.5]),
    ...openAi("gpt-6.1-terra", [1, 5, 0.05, 1.25]),
    ...google("gemini-2.5-flash", [0.3, 2.5]),
    ...google("gemini-2.5-flash-lite", [0.1, 0.4]),
    ...google("gemini-2.5-pro", [1.25, 10], [2.5, 15]),
    ...google("gemini-3-flash-preview", [0.5, 3]),
    ...google("gemini-3.1-flash-lite", [0.25, 1.5]),
    ...google("gemini-3.1-pro-preview", [2, 12], [4, 18]),
    ...google("gemini-3.1-pro-preview-customtools", [2, 12], [4, 18]),
    ...google("gemini-3.5-flash", [1.5, 9]),
    ...google("gemini-3.5-flash-lite", [0.3, 2.5]),
    ...google("gemini-3.8-flash", [0.75, 3.75]),
  },
};

/** The name that the ledger lists one call's tokens under. */
export function billingName(model: string, call: Tokens): string {
  const long = canonicalModel(model).startsWith("gpt-") && promptTokens(call) > LONG_PROMPT_TOKENS;
  return long ? `${model}${LONG}` : model;
}

/** The model's name without a provider's prefix, a date or a context size. */
export function canonicalModel(model: string): string {
  return model.toLowerCase()
    .replace(/^.*(\/|anthropic\.)/, "")
    .replace(/\[.*\]$/, "")
    .replace(/-v\d+(:\d+)?$/, "")
    .replace(/[-@](\d{4}-?\d\d-?\d\d|latest)$/, "")
    // Some gateways write claude-haiku-4.5.
    .replace(/^(claude-.*\d)\.(?=\d)/, "$1-");
}

export function ratesFor(prices: Prices, model: string): Rates | null {
  const tier = model.endsWith(LONG) ? LONG : "";
  const canonical = canonicalModel(model);
  const closestFirst = [model, canonical + tier, model.replace(LONG, ""), canonical];
  const name = closestFirst.find((key) => Object.hasOwn(prices.models, key));
  return name === undefined ? null : prices.models[name];
}

export function priceOf(counts: Tokens, rates: Rates): number {
  return TOKEN_KINDS.reduce((sum, kind) => sum + counts[kind] * rates[kind], 0) / 1e6;
}
