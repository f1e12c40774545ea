import type { TotalEvent } from "../store/agent_event.ts";
import { sumTokens, type Tokens, tokens, totalTokens } from "../system/tokens.ts";
import { sum } from "../stats/summary.ts";

export type Spend = Pick<TotalEvent, "usd" | "models">;

/** Some CLIs give cache writes as one number, so the two kinds are compared together. */
function comparableCounts(counts: Tokens): number[] {
  return [
    counts.input,
    counts.output,
    counts.cache_read,
    counts.cache_write + counts.cache_write_1h,
  ];
}

/** Whether `whole` has at least as many tokens of each kind as `part`. */
export function covers(whole: Tokens, part: Tokens): boolean {
  const parts = comparableCounts(part);
  return comparableCounts(whole).every((count, index) => count >= parts[index]);
}

/** What is left of `whole`, never below zero. */
export function tokensLeft(whole: Tokens, part: Tokens): Tokens {
  const parts = comparableCounts(part);
  const [input, output, cache_read, writes] = comparableCounts(whole).map((count, index) =>
    Math.max(0, count - parts[index])
  );
  const oneHour = Math.min(writes, Math.max(0, whole.cache_write_1h - part.cache_write_1h));
  return { input, output, cache_read, cache_write: writes - oneHour, cache_write_1h: oneHour };
}

export function tokensOf(spend: Spend): Tokens {
  return sumTokens(Object.values(spend.models).map((model) => model.tokens));
}

export function spendLeft(whole: Spend, part: Spend): Spend {
  const models = Object.entries(whole.models).map(([model, spent]) => {
    const earlier = part.models[model] ?? { usd: 0, tokens: tokens() };
    return [model, {
      ...spent,
      usd: Math.max(0, spent.usd - earlier.usd),
      tokens: tokensLeft(spent.tokens, earlier.tokens),
      searches: Math.max(0, (spent.searches ?? 0) - (earlier.searches ?? 0)),
    }];
  });
  return { usd: Math.max(0, whole.usd - part.usd), models: Object.fromEntries(models) };
}

/** Takes out the dollars that the CLI made up. Their tokens stay. */
export function withoutGuesses(spend: Spend): Spend {
  const entries = Object.entries(spend.models);
  const guessed = sum(entries.map(([, spent]) => spent.guessed ? spent.usd : 0));
  const models = entries.map(([model, spent]) => {
    return [model, spent.guessed ? { ...spent, usd: 0 } : spent];
  });
  return { usd: Math.max(0, spend.usd - guessed), models: Object.fromEntries(models) };
}

function hasFallen(total: Spend, before: Spend): boolean {
  if (total.usd < before.usd - 1e-9) return true;
  return Object.entries(before.models).some(([model, spent]) =>
    !covers(total.models[model]?.tokens ?? tokens(), spent.tokens)
  );
}

/**
 * A turn's own share of the CLI's total: its growth, or all of it if the CLI counted from 0 again.
 * `before` is the session's last total, and `seen` the tokens of the turn's finished calls.
 */
export function turnSpend(total: TotalEvent, before: Spend | undefined, seen: Tokens): Spend {
  if (!before || total.restarts || hasFallen(total, before)) return total;
  const growth = spendLeft(total, before);
  // A total can restart and still be above the last one. It then fits the calls better than its
  // growth does, which falls short of them.
  const growthShortfall = totalTokens(seen) - totalTokens(tokensOf(growth));
  const totalGap = Math.abs(totalTokens(tokensOf(total)) - totalTokens(seen));
  return totalGap < growthShortfall ? total : growth;
}
