import { canonicalModel, LIST_PRICES, type Prices, ratesFor } from "../bench/prices.ts";
import type { CallEvent, ModelTotal } from "../events/agent_event.ts";
import { sumTokens, type Tokens, totalTokens } from "../events/tokens.ts";
import { sum } from "../stats/summary.ts";
import { groupBy } from "../system/group_by.ts";
import { covers, type Spend, tokensLeft } from "./totals.ts";

// A CLI bills under the name that it asked for, and a call bears the name that the provider answered with.

/** One entry for a model that the CLI billed under several names. It takes the name with most tokens. */
export function mergeAliases(spend: Spend): Spend {
  // Each name that the CLI does not know may have a row of its own in the user's table.
  const groups = groupBy(
    Object.entries(spend.models),
    ([name, { guessed }]) => guessed ? `own ${name}` : canonicalModel(name),
  );
  const merged = [...groups.values()].map((entries): [string, ModelTotal] => {
    const [[name, largest]] = entries.toSorted(([, a], [, b]) =>
      totalTokens(b.tokens) - totalTokens(a.tokens)
    );
    const parts = entries.map(([, part]) => part);
    return [name, {
      ...largest,
      usd: sum(parts.map((part) => part.usd)),
      tokens: sumTokens(parts.map((part) => part.tokens)),
      searches: sum(parts.map((part) => part.searches ?? 0)),
    }];
  });
  return { usd: spend.usd, models: Object.fromEntries(merged) };
}

/** The entry of the CLI's total that a model's name points to. */
export function billedModel(model: string, spend: Spend): string | undefined {
  const billed = Object.keys(spend.models);
  if (billed.includes(model)) return model;
  return billed.find((name) => canonicalModel(name) === canonicalModel(model)) ??
    (billed.length === 1 ? billed[0] : undefined);
}

/** Gives calls the alias that the CLI asked for, where the user's table has a row for that alias alone. */
export function underOwnAlias<Call extends CallEvent>(
  calls: readonly Call[],
  { asked, prices }: { asked: string | undefined; prices: Prices },
): readonly Call[] {
  if (asked === undefined || ratesFor(LIST_PRICES, asked) || !ratesFor(prices, asked)) return calls;
  const served = calls.find((call) => call.thread === null)?.model;
  return calls.map((call) => call.model === served ? { ...call, model: asked } : call);
}

/** The calls behind each entry of the CLI's total. Where names say nothing, the token counts do. */
export function callsByModel<Call extends CallEvent>(
  calls: readonly Call[],
  spend: Spend,
): Map<string, Call[]> {
  const entries = Object.entries(spend.models).map(([name, { tokens }]) => ({
    name,
    left: tokens,
    calls: new Set<Call>(),
  }));
  const usedBy = (group: Call[]): Tokens =>
    sumTokens(group.filter((call) => call.final || call.unstreamed).map((call) => call.tokens));
  const groups = [...groupBy(calls, (call) => `${call.thread} ${call.model}`).values()];
  // Those with a name go first, so that the others are fitted to what is left.
  const isNamed = ([{ model }]: Call[]): boolean => billedModel(model, spend) !== undefined;
  for (const group of [...groups.filter(isNamed), ...groups.filter((group) => !isNamed(group))]) {
    const used = usedBy(group);
    const named = entries.find(({ name }) => name === billedModel(group[0].model, spend));
    const [tightest] = entries.filter(({ left }) => covers(left, used))
      .sort((a, b) => totalTokens(a.left) - totalTokens(b.left));
    const fitsExactly = [named, tightest].find((entry) =>
      entry && totalTokens(used) > 0 && covers(entry.left, used) && covers(used, entry.left)
    );
    const entry = fitsExactly ?? named ?? tightest;
    if (!entry) continue;
    entry.left = tokensLeft(entry.left, used);
    for (const call of group) entry.calls.add(call);
  }
  return new Map(
    entries.map((entry) => [entry.name, calls.filter((call) => entry.calls.has(call))]),
  );
}
