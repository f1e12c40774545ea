import { canonicalModel, LIST_PRICES, type Prices, ratesFor } from "../bench/prices.ts";
import type { CallEvent, ModelTotal } from "../store/agent_event.ts";
import { sumTokens, type Tokens, totalTokens } from "../system/tokens.ts";
import { sum } from "../stats/summary.ts";
import { groupBy } from "../system/collections.ts";
import { covers, type Spend, tokensLeft } from "./totals.ts";

// A CLI bills a model under the name that it asked for.
// A call has the name that the provider answered with, which may differ.

/** Merges the entries of a model that was billed under several names, under the most used one. */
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

/** Renames calls to the alias that the CLI asked for, if only the user's own prices know it. */
export function underOwnAlias<Call extends CallEvent>(
  calls: readonly Call[],
  { asked, prices }: { asked: string | undefined; prices: Prices },
): readonly Call[] {
  if (asked === undefined || ratesFor(LIST_PRICES, asked) || !ratesFor(prices, asked)) return calls;
  const served = calls.find((call) => call.thread === null)?.model;
  return calls.map((call) => call.model === served ? { ...call, model: asked } : call);
}

/** A model in the CLI's total, with the calls matched to it so far. */
interface TotalEntry {
  name: string;
  /** The tokens that those calls do not explain. */
  left: Tokens;
  calls: Set<CallEvent>;
}

/** An entry that the tokens fit exactly, else the named one, else the smallest with room. */
function bestEntry(
  entries: readonly TotalEntry[],
  name: string | undefined,
  used: Tokens,
): TotalEntry | undefined {
  const named = entries.find((entry) => entry.name === name);
  const [smallest] = entries
    .filter(({ left }) => covers(left, used))
    .sort((a, b) => totalTokens(a.left) - totalTokens(b.left));
  const fitsExactly = (entry: TotalEntry | undefined): boolean =>
    entry !== undefined && covers(entry.left, used) && covers(used, entry.left);
  const exact = totalTokens(used) > 0 ? [named, smallest].find(fitsExactly) : undefined;
  return exact ?? named ?? smallest;
}

/** The calls behind each model in the CLI's total, matched by name and by token counts. */
export function callsByModel<Call extends CallEvent>(
  calls: readonly Call[],
  spend: Spend,
): Map<string, Call[]> {
  const entries = Object.entries(spend.models).map(([name, { tokens }]): TotalEntry => ({
    name,
    left: tokens,
    calls: new Set(),
  }));
  const groups = [...groupBy(calls, (call) => `${call.thread} ${call.model}`).values()];
  // Groups whose name the total knows go first, so that the others are fitted to what is left.
  const isNamed = ([{ model }]: Call[]): boolean => billedModel(model, spend) !== undefined;
  const ordered = [...groups.filter(isNamed), ...groups.filter((group) => !isNamed(group))];
  for (const group of ordered) {
    const counted = group.filter((call) => call.final || call.unstreamed);
    const used = sumTokens(counted.map((call) => call.tokens));
    const entry = bestEntry(entries, billedModel(group[0].model, spend), used);
    if (!entry) continue;
    entry.left = tokensLeft(entry.left, used);
    for (const call of group) entry.calls.add(call);
  }
  return new Map(
    entries.map((entry) => [entry.name, calls.filter((call) => entry.calls.has(call))]),
  );
}
