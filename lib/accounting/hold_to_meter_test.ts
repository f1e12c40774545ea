import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { LIST_PRICES } from "../bench/prices.ts";
import { tokens } from "../system/tokens.ts";
import { holdToMeter, UNCOUNTED_CALLS } from "./hold_to_meter.ts";
import { sumDollars } from "./money.ts";

// $2 and $1 for a million tokens of input.
const [SONNET, HAIKU] = ["claude-sonnet-5-5", "claude-haiku-4-5"];
const MILLION = { input: 1e6 };

const metered = (model, counts, more = {}) => (
  { asked: model, model, tokens: counts && tokens(counts), cut_off: false, ...more }
);
const counted = (model, counts, usd) => (
  { account: { stage: "work" }, model, tokens: tokens(counts), usd, usdList: usd, final: true }
);

/** The turn's dollars, those of them that only the meter saw, the check, and whether it is a bound. */
function hold(charges, calls, { shown = charges, lowerBound = false, prices = LIST_PRICES } = {}) {
  const bill = holdToMeter({ charges, lowerBound }, { shown, metered: calls, prices });
  const added = bill.charges.filter(({ account }) => account.stage === UNCOUNTED_CALLS);
  const dollars = (parts) => sumDollars(parts.map(({ usd }) => usd));
  return [dollars(bill.charges), dollars(added), bill.meter, bill.lowerBound];
}

describe("a bill that is held to the meter", () => {
  const own = counted(SONNET, MILLION, 2);
  const seen = metered(SONNET, MILLION);

  it("stays as it is where the two agree, whatever failed for free", () => {
    assert.deepEqual(hold([own], [metered(SONNET, {}), seen]), [2, 0, "agrees", false]);
    assert.deepEqual(hold([], []), [0, 0, "agrees", false]);
  });

  it("gains a call that is just like one of the CLI's", () => {
    assert.deepEqual(hold([own], [seen, seen]), [4, 2, "differs", false]);
  });

  it("tells a hook's call from one that is in the CLI's total and not in its stream", () => {
    const calls = [metered(HAIKU, MILLION), seen, seen];
    const charges = [own, counted(HAIKU, MILLION, 1)];
    assert.deepEqual(hold(charges, calls, { shown: [own] }), [5, 2, "differs", false]);
  });

  it("bills once a token that the two sort differently, or give to another name", () => {
    const written = metered(SONNET, { cache_write: 1e6 }, { asked: "alias", model: "other" });
    assert.deepEqual(hold([own], [written]), [2, 0, "agrees", false]);
  });

  it("is exact where the meter has the output that the CLI missed", () => {
    const whole = metered(SONNET, { ...MILLION, output: 1e5 });
    assert.deepEqual(hold([own], [whole], { lowerBound: true }), [3, 1, "differs", false]);
  });

  it("is a lower bound if a call broke off, with counts or before any", () => {
    const broken = (counts) => [seen, metered(SONNET, counts, { cut_off: true })];
    assert.deepEqual(hold([own], broken(MILLION)), [4, 2, "differs", true]);
    assert.deepEqual(hold([own], broken(null)), [2, 0, "agrees", true]);
  });

  it("prices each call at its own tier, and by the user's row for an alias", () => {
    const long = metered("gpt-6.1-sol", MILLION);
    const short = metered("gpt-6.1-sol", { input: 1e5 });
    assert.equal(hold([], [long, short])[0], 4.2);
    const prices = { models: { ...LIST_PRICES.models, ours: tokens({ input: 7 }) } };
    assert.equal(hold([], [{ ...seen, asked: "ours" }], { prices })[0], 7);
  });

  it("is a lower bound if a hook's model has no price", () => {
    assert.deepEqual(hold([own], [seen, metered("new", MILLION)]), [null, null, "differs", true]);
  });

  it("gives a cost to an agent that reports none", () => {
    const blank = counted("(unreported)", {}, null);
    assert.deepEqual(hold([blank], [seen]), [2, 2, "differs", false]);
    assert.deepEqual(hold([blank], []), [null, 0, "unmetered", false]);
    assert.deepEqual(hold([blank], [seen, metered(SONNET, null)]), [null, 2, "unmetered", false]);
  });

  it("adds to a price with no tokens only what it leaves out", () => {
    assert.deepEqual(hold([counted("(unreported)", {}, 2)], [seen]), [2, 0, "agrees", false]);
    assert.deepEqual(hold([counted("(unreported)", {}, 2)], [seen, seen]), [
      4,
      2,
      "differs",
      false,
    ]);
  });

  it("is the CLI's word where the meter read nothing, or less", () => {
    assert.deepEqual(hold([own], [metered(SONNET, null)]), [2, 0, "unmetered", false]);
    assert.deepEqual(hold([own], [], { lowerBound: true }), [2, 0, "unmetered", true]);
    assert.deepEqual(hold([own, own], [seen], { lowerBound: true }), [4, 0, "differs", true]);
  });
});
