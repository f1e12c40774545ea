// The CLI's word for a turn, against what passed the proxy.
import {
  billingName,
  canonicalModel,
  LIST_PRICES,
  type Prices,
  ratesFor,
} from "../bench/prices.ts";
import { priceCall, tariffFor } from "./tariff.ts";
import type { CallEvent } from "../store/agent_event.ts";
import type { MeteredCall } from "../sandbox/proxy/metered_call.ts";
import { promptTokens, sumTokens, type Tokens, tokens, totalTokens } from "../system/tokens.ts";
import type { MeterCheck } from "../store/ledger.ts";
import { groupBy } from "../system/collections.ts";
import type { Account } from "./attribute.ts";
import type { Bill } from "./bill.ts";
import { sumKnown } from "./money.ts";
import type { Charge } from "./split_model.ts";
import { tokensLeft } from "./totals.ts";

/** Spend that passed the meter and that the CLI did not report, such as a hook's own calls. */
export const UNCOUNTED_CALLS = "(uncounted calls)";

const ACCOUNT = { stage: UNCOUNTED_CALLS, subagent: false };
const ROUNDING_USD = 1e-6;

type Read = MeteredCall & { tokens: Tokens };

function isRead(call: MeteredCall): call is Read {
  return call.tokens !== null && totalTokens(call.tokens) > 0;
}

function tokensIn(parts: readonly { tokens: Tokens }[]): Tokens {
  return sumTokens(parts.map((part) => part.tokens));
}

/** As much of `part` as `room` holds. */
function within(part: Tokens, room: Tokens): Tokens {
  return tokensLeft(part, tokensLeft(part, room));
}

/**
 * The metered calls, those first that the CLI is least likely to have counted. One that it shows
 * takes its split of the prompt, so that a token that the two sort differently is billed once.
 */
function leastKnownFirst(metered: readonly Read[], shown: readonly CallEvent[]): Read[] {
  const sizeOf = (call: { tokens: Tokens }): string => String(promptTokens(call.tokens));
  const bySize = groupBy(shown.filter(({ final }) => final), sizeOf);
  const [unknown, known]: Read[][] = [[], []];
  for (const call of metered) {
    const twin = call.cut_off ? undefined : bySize.get(sizeOf(call))?.shift();
    if (twin) known.push({ ...call, tokens: { ...twin.tokens, output: call.tokens.output } });
    else unknown.push(call);
  }
  return [...unknown, ...known];
}

/** The model that answered, unless only the name that was asked for has a price, or the user's own. */
function pricedModel({ asked, model }: Read, prices: Prices): string {
  const isOwnAlias = asked && ratesFor(prices, asked) && !ratesFor(LIST_PRICES, asked);
  return model && ratesFor(prices, model) && !isOwnAlias ? model : asked ?? model ?? "";
}

function chargeFor(call: Read, part: Tokens, prices: Prices): Charge {
  const model = pricedModel(call, prices);
  // A fee belongs to whoever counted the prompt.
  const extras = promptTokens(part) > 0 ? call.extras : { ...call.extras, searches: 0 };
  const usage = { tokens: part, extras, prompt: promptTokens(call.tokens) };
  const usd = priceCall(usage, tariffFor(prices, model));
  return {
    account: ACCOUNT,
    model: billingName(model, call.tokens),
    tokens: part,
    usd,
    usdList: usd,
  };
}

/** A CLI's total also holds calls that it does not show, so tokens are compared model by model. */
function uncounted(calls: readonly Read[], counted: readonly Charge[], prices: Prices): Charge[] {
  const countedBy = groupBy(counted, ({ model }) => canonicalModel(model));
  const nameOf = ({ asked, model }: Read): string =>
    canonicalModel(asked && countedBy.has(canonicalModel(asked)) ? asked : model ?? asked ?? "");
  const surplus = new Map([...groupBy(calls, nameOf)].map(([name, alike]) => [
    name,
    tokensLeft(tokensIn(alike), tokensIn(countedBy.get(name) ?? [])),
  ]));
  let missing = tokensLeft(tokensIn(calls), tokensIn(counted));
  return calls.flatMap((call) => {
    const ofModel = surplus.get(nameOf(call))!;
    const part = within(within(call.tokens, ofModel), missing);
    surplus.set(nameOf(call), tokensLeft(ofModel, part));
    missing = tokensLeft(missing, part);
    return totalTokens(part) > 0 ? [chargeFor(call, part, prices)] : [];
  });
}

/** For an agent that reports dollars and no tokens: the meter's tokens, and what its price leaves out. */
function beyondPrice(reportedUsd: number, charges: readonly Charge[]): Charge[] {
  const more = sumKnown(charges.map(({ usd }) => usd)) - reportedUsd;
  const rest = { account: ACCOUNT, model: "", tokens: tokens(), usd: more, usdList: 0 };
  return [
    ...charges.map((charge) => ({ ...charge, usd: 0 })),
    ...more > ROUNDING_USD ? [rest] : [],
  ];
}

/** Adds what the CLI left out of its bill. Where the meter saw every call, it says what broke off. */
export function holdToMeter(
  bill: Bill,
  turn: { shown: readonly CallEvent[]; metered: readonly MeteredCall[]; prices: Prices },
): Bill & { meter: MeterCheck } {
  const { shown, metered, prices } = turn;
  const read = leastKnownFirst(metered.filter(isRead), shown);
  const [seen, counted] = [tokensIn(read), tokensIn(bill.charges)];
  const brokeOff = metered.some(({ cut_off }) => cut_off);
  const reportedUsd = sumKnown(bill.charges.map(({ usd }) => usd));
  const isPriceOnly = reportedUsd > 0 && totalTokens(counted) === 0;
  const missed = uncounted(read, bill.charges, prices);
  const added = isPriceOnly ? beyondPrice(reportedUsd, missed) : missed;

  const wasFree = totalTokens(counted) === 0 && bill.charges.every(({ usd }) => usd === 0);
  const isUnread = metered.some((call) => call.tokens === null && !call.cut_off) ||
    (read.length === 0 && !wasFree);
  const sawAll = !isUnread && read.length > 0 &&
    promptTokens(seen) >= promptTokens(counted) && seen.output >= counted.output;
  // A call with no counts has no price of its own. The meter has it.
  const own = bill.charges.map((charge) =>
    sawAll && promptTokens(charge.tokens) === 0
      ? { ...charge, usd: charge.usd ?? 0, usdList: charge.usdList ?? 0 }
      : charge
  );
  // Where the agent counted nothing, these calls are its work, and not overhead.
  const account: Account = {
    ...ACCOUNT,
    activity: totalTokens(counted) > 0 ? "overhead" : "unknown",
  };
  const isPartlyPriced = added.some(({ usd }) => usd === null) && reportedUsd > 0;
  const agrees = isPriceOnly
    ? added.every(({ usd }) => usd === 0)
    : added.length === 0 && totalTokens(seen) === totalTokens(counted);
  return {
    ...bill,
    charges: [...own, ...added.map((charge) => ({ ...charge, account }))],
    lowerBound: brokeOff || isPartlyPriced || (bill.lowerBound && !sawAll),
    meter: isUnread ? "unmetered" : agrees ? "agrees" : "differs",
  };
}
