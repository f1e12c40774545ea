import type { Prices } from "../bench/prices.ts";
import { priceCall, tariffFor } from "./tariff.ts";
import type { InitEvent, TimedEvent, TotalEvent } from "../store/agent_event.ts";
import { promptTokens, sumTokens, type Tokens, tokens, totalTokens } from "../system/tokens.ts";
import type { TurnRecord } from "../store/ledger.ts";
import { billedModel, mergeAliases, underOwnAlias } from "./model_names.ts";
import { sumKnown, tidy } from "./money.ts";
import { splitBill } from "./split_bill.ts";
import type { Call, Charge } from "./split_model.ts";
import {
  covers,
  type Spend,
  spendLeft,
  tokensLeft,
  tokensOf,
  turnSpend,
  withoutGuesses,
} from "./totals.ts";

/** What a session has been billed so far. */
export interface Billed {
  /** The CLI's last total. */
  total?: Spend;
  /** Finished calls since then, which we priced ourselves. The next total may hold them too. */
  estimated: Charge[];
}

export interface Bill {
  charges: Charge[];
  lowerBound: boolean;
  check: TurnRecord["pricing_check"];
  billed: Billed;
}

interface Turn {
  events: readonly TimedEvent[];
  calls: readonly Call[];
}

interface Context {
  billed: Billed;
  prices: Prices;
}

/**
 * Whether no tokens were really counted. Each call's stream opens by reporting one output token,
 * and a gateway may never correct that.
 */
function isBlank(counts: Tokens, calls: number): boolean {
  return promptTokens(counts) === 0 && counts.output <= calls;
}

/**
 * Whether a gateway left out the prompt's tokens, since every call has some.
 * A call that reports a price and no tokens at all lacks nothing.
 */
function lacksPrompt({ tokens, usd }: Call): boolean {
  return promptTokens(tokens) === 0 && (usd === undefined || tokens.output > 0);
}

function estimate(call: Call, prices: Prices): Charge {
  const usdList = priceCall(call, tariffFor(prices, call.model));
  return {
    account: call.account,
    model: call.model,
    tokens: call.tokens,
    usd: call.usd ?? usdList,
    usdList,
  };
}

function billByCall({ events, calls }: Turn, { billed, prices }: Context): Bill {
  const finished = calls.filter((call) => call.final);
  const uncounted = finished.length > 0 &&
    finished.every((call) => call.usd === undefined && isBlank(call.tokens, 1));
  const charge = (call: Call): Charge => {
    const estimated = estimate(call, prices);
    return uncounted ? { ...estimated, usd: null, usdList: null } : estimated;
  };
  const cutOff = !events.some((event) => event.type === "end") || finished.length < calls.length;
  return {
    charges: calls.map(charge),
    lowerBound: cutOff || (!uncounted && finished.some(lacksPrompt)),
    check: { calls_usd: null, reported_usd: null, ok: null },
    billed: { ...billed, estimated: [...billed.estimated, ...finished.map(charge)] },
  };
}

/** The charges in the shape of a total, under the model names that `like` uses. */
function asSpend(charges: readonly Charge[], like: Spend): Spend {
  const models: Spend["models"] = {};
  for (const charge of charges) {
    const name = billedModel(charge.model, like) ?? charge.model;
    models[name] ??= { usd: 0, tokens: tokens() };
    if (!like.models[name]?.guessed) models[name].usd += charge.usd ?? 0;
    models[name].tokens = sumTokens([models[name].tokens, charge.tokens]);
  }
  return { usd: sumKnown(Object.values(models).map((model) => model.usd)), models };
}

/** After SIGTERM, a turn's calls can show up in the next turn's total. They must count once. */
function withoutCarried(
  reported: Spend,
  { seen, billed }: { seen: Tokens; billed: Billed },
): Spend {
  const carried = asSpend(billed.estimated, reported);
  const holdsCarried = totalTokens(tokensOf(carried)) > 0 &&
    covers(tokensLeft(tokensOf(reported), seen), tokensOf(carried));
  return holdsCarried ? spendLeft(reported, carried) : reported;
}

/** The provider may bill for a stream that broke off, even if the CLI then asked again. */
function hasBrokenStream({ events, calls }: Turn): boolean {
  const end = events.findLast((event) => event.type === "end");
  const interrupted = end?.type === "end" && end.ending === "interrupted";
  const unfinished = calls.filter((call) => !call.final);
  // Subagents' calls and unstreamed ones may look unfinished although nothing went wrong.
  return unfinished.some((call) => interrupted || (call.thread === null && !call.unstreamed));
}

/** Null if calls were made and the total counts none of their tokens. */
function billByTotal(
  total: TotalEvent,
  { events, calls }: Turn,
  { billed, prices }: Context,
): Bill | null {
  const inTotal = calls.filter((call) => !call.afterTotal);
  const later = calls.filter((call) => call.afterTotal);
  const finished = inTotal.filter((call) => call.final);
  const seen = sumTokens(finished.map((call) => call.tokens));
  const reported = mergeAliases(withoutGuesses(turnSpend(total, billed.total, seen)));
  const isPriceOnly = reported.usd > 0 && totalTokens(tokensOf(reported)) === 0;
  if (finished.length > 0 && !isPriceOnly && isBlank(tokensOf(reported), finished.length)) {
    return null;
  }

  const spend = withoutCarried(reported, { seen, billed });
  const compacted = events.some((event) => event.type === "compaction");
  const { charges, callsUsd } = splitBill(spend, { calls: inTotal, compacted, prices });
  const cutOff = hasBrokenStream({ events, calls: inTotal });
  // A CLI that fails before it loads its session reports a total of 0. The last total still holds.
  const isEmptyTotal = total.usd === 0 && totalTokens(tokensOf(total)) === 0;
  const estimated = later.filter((call) => call.final).map((call) => estimate(call, prices));
  return {
    charges: [...charges, ...later.map((call) => estimate(call, prices))],
    lowerBound: cutOff || later.length > 0 || finished.some(lacksPrompt),
    check: {
      calls_usd: callsUsd,
      reported_usd: tidy(spend.usd),
      ok: callsUsd === null ? null : Math.abs(callsUsd - spend.usd) < 1e-6,
    },
    billed: isEmptyTotal && billed.total ? billed : { total, estimated },
  };
}

/** A turn's charges: from the CLI's own total where there is one, or else call by call. */
export function billTurn({ events, calls }: Turn, context: Context): Bill {
  const init = events.find((event): event is InitEvent & TimedEvent => event.type === "init");
  const renamed = underOwnAlias(calls, { asked: init?.model, prices: context.prices });
  const turn = { events, calls: renamed };
  const total = events.findLast((event): event is TotalEvent & TimedEvent =>
    event.type === "total"
  );
  if (!total) return billByCall(turn, context);
  const bill = billByTotal(total, turn, context);
  if (bill) return bill;
  // With no usable total, calls that the stream does not show go uncounted.
  return { ...billByCall(turn, context), lowerBound: true };
}
