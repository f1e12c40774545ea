import type { Prices } from "../bench/prices.ts";
import { priceCall, tariffFor } from "../bench/tariff.ts";
import type { InitEvent, TimedEvent, TotalEvent } from "../events/agent_event.ts";
import { promptTokens, sumTokens, type Tokens, tokens, totalTokens } from "../events/tokens.ts";
import type { TurnRecord } from "../runs/ledger.ts";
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
  /** Finished calls since then, which we priced ourselves. The CLI's next total may or may not hold them. */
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

/** Nothing was counted. A stream opens with one output token, which a gateway may never correct. */
function isBlank(counts: Tokens, calls: number): boolean {
  return promptTokens(counts) === 0 && counts.output <= calls;
}

/** Every call has a prompt, so a gateway left this one's out. A bare price needs no counts. */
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
  const charge = (call: Call): Charge => ({
    ...estimate(call, prices),
    ...uncounted && { usd: null, usdList: null },
  });
  const cutOff = !events.some((event) => event.type === "end") || finished.length < calls.length;
  return {
    charges: calls.map(charge),
    lowerBound: cutOff || (!uncounted && finished.some(lacksPrompt)),
    check: { calls_usd: null, reported_usd: null, ok: null },
    billed: { ...billed, estimated: [...billed.estimated, ...finished.map(charge)] },
  };
}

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

/** After SIGTERM the calls of one turn land in the total of the next, and must not be paid for twice. */
function withoutCarried(
  reported: Spend,
  { seen, billed }: { seen: Tokens; billed: Billed },
): Spend {
  const carried = asSpend(billed.estimated, reported);
  const holdsCarried = totalTokens(tokensOf(carried)) > 0 &&
    covers(tokensLeft(tokensOf(reported), seen), tokensOf(carried));
  return holdsCarried ? spendLeft(reported, carried) : reported;
}

/** Null where the total says nothing of calls that were made. */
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
  const isBarePrice = reported.usd > 0 && totalTokens(tokensOf(reported)) === 0;
  if (finished.length > 0 && !isBarePrice && isBlank(tokensOf(reported), finished.length)) {
    return null;
  }

  const spend = withoutCarried(reported, { seen, billed });
  const compacted = events.some((event) => event.type === "compaction");
  const { charges, callsUsd } = splitBill(spend, { calls: inTotal, compacted, prices });
  const ending = events.findLast((event) => event.type === "end");
  const interrupted = ending?.type === "end" && ending.ending === "interrupted";
  // The provider may bill for a stream that broke off, even if the CLI then asked again.
  const cutOff = inTotal.some((call) =>
    !call.final && (interrupted || (call.thread === null && !call.unstreamed))
  );
  const estimated = later.filter((call) => call.final).map((call) => estimate(call, prices));
  return {
    charges: [...charges, ...later.map((call) => estimate(call, prices))],
    lowerBound: cutOff || later.length > 0 || finished.some(lacksPrompt),
    check: {
      calls_usd: callsUsd,
      reported_usd: tidy(spend.usd),
      ok: callsUsd === null ? null : Math.abs(callsUsd - spend.usd) < 1e-6,
    },
    // A CLI that fails before it has loaded its session reports nothing spent. That is no restart.
    billed: total.usd === 0 && totalTokens(tokensOf(total)) === 0 && billed.total
      ? billed
      : { total, estimated },
  };
}

/** Turns a turn's calls into charges: by the CLI's own total where there is one, else call by call. */
export function billTurn({ events, calls }: Turn, context: Context): Bill {
  const asked = events.find((event): event is InitEvent & TimedEvent => event.type === "init")
    ?.model;
  const turn = { events, calls: underOwnAlias(calls, { asked, prices: context.prices }) };
  const total = events.findLast((event): event is TotalEvent & TimedEvent =>
    event.type === "total"
  );
  if (!total) return billByCall(turn, context);
  const bill = billByTotal(total, turn, context);
  if (bill) return bill;
  // Calls that the CLI does not show are missing too.
  return { ...billByCall(turn, context), lowerBound: true };
}
