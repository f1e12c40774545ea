import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { canonicalModel, LIST_PRICES } from "../bench/prices.ts";
import { sumTokens, tokens } from "../system/tokens.ts";
import { billTurn } from "./bill.ts";
import { sumDollars } from "./money.ts";

const [HAIKU, TIERED, OPUS] = ["claude-haiku-4-5", "claude-haiku-5-5", "claude-opus-5-6"];
const OTHER = "(fallback and other calls)";
const ROW = { input: 0.5, output: 0, cache_read: 0, cache_write: 0, cache_write_1h: 0 };
const DONE = { type: "end", ending: "done" };

const call = (stage, model, input, more = {}) => ({
  account: { stage },
  thread: null,
  model,
  tokens: tokens({ input }),
  final: true,
  ...more,
});
const spent = (input, usd, more = {}) => ({ tokens: tokens({ input }), usd, ...more });

/** `models` is the CLI's total; null for a CLI that gives none. */
function bill(calls, models, { rows = {}, before = [], billed = { estimated: [] } } = {}) {
  const usd = Object.values(models ?? {}).reduce((sum, model) => sum + model.usd, 0);
  const events = [...before, ...models ? [{ type: "total", usd, models }] : [], DONE];
  const prices = { date: "", models: { ...LIST_PRICES.models, ...rows } };
  const result = billTurn({ events, calls }, { billed, prices });
  const byStage = (field) =>
    Object.fromEntries(result.charges.map(({ account: { stage } }) => {
      const own = result.charges.filter((charge) => charge.account.stage === stage);
      return [stage, sumDollars(own.map((charge) => charge[field]))];
    }));
  return { ...result, usd: byStage("usd"), list: byStage("usdList") };
}

describe("a price that the CLI guessed", () => {
  const calls = [call("a", HAIKU, 1e6), call("b", "mine", 2e6, { thread: "t" })];
  const models = { [HAIKU]: spent(1e6, 1), mine: spent(3e6, 12, { guessed: true }) };

  it("gives way to the user's row, or to null, and leaves the other models alone", () => {
    assert.deepEqual(bill(calls, models, { rows: { mine: ROW } }).usd, {
      a: 1,
      b: 1,
      [OTHER]: 0.5,
    });
    assert.deepEqual(bill(calls, models).usd, { a: 1, b: null, [OTHER]: null });
  });

  it("stays out of a later turn, in which the CLI does not say that it guessed", () => {
    const later = { [HAIKU]: spent(2e6, 2), mine: spent(3e6, 12) };
    assert.deepEqual(bill([calls[0]], later, { billed: bill(calls, models).billed }).usd, { a: 1 });
  });

  it("is not taken off twice when a killed turn's calls land in the next total", () => {
    const rows = { mine: ROW };
    const { billed } = bill([call("a", "mine", 2e6)], null, { rows });
    const next = bill([call("b", "mine", 4e6)], { mine: spent(6e6, 24, { guessed: true }) }, {
      rows,
      billed,
    });
    assert.deepEqual(next.usd, { b: 2 });
  });
});

describe("tiers and fees", () => {
  it("put a prompt of just 100,000 tokens in the low tier", () => {
    const { usd } = bill([call("a", TIERED, 100_000), call("b", TIERED, 100_001)], null);
    assert.deepEqual(usd, { a: 0.01, b: 0.0500005 });
  });

  it("are read off the total for calls that were not seen, and are null where it does not tell", () => {
    const withUnseen = (usd) =>
      bill([call("a", TIERED, 50_000)], { [TIERED]: spent(350_000, 0.005 + usd) });
    for (const usd of [0.03, 0.15]) {
      assert.deepEqual(withUnseen(usd).list, { a: 0.005, [OTHER]: usd });
    }
    const mixed = withUnseen(0.11);
    assert.deepEqual([mixed.usd, mixed.list], [{ a: 0.005, [OTHER]: 0.11 }, {
      a: 0.005,
      [OTHER]: null,
    }]);
  });

  it("count searches that only the total shows", () => {
    const { usd, list } = bill([call("a", HAIKU, 1e6)], {
      [HAIKU]: spent(1e6, 1.04, { searches: 4 }),
    });
    for (const stages of [usd, list]) assert.deepEqual(stages, { a: 1, [OTHER]: 0.04 });
  });

  it("carry over to a row that replaces a built-in one, and are null where no row has them", () => {
    const fast = (model) =>
      bill([call("a", model, 1e6, { extras: { fast: true } })], null, { rows: { [model]: ROW } });
    assert.deepEqual([fast(OPUS).list, fast("mine").list], [{ a: 1 }, { a: null }]);
  });

  it("follow a company's own rates in usd, and not in usd_list", () => {
    const { usd, list } = bill([call("a", HAIKU, 1e6), call("b", HAIKU, 3e6)], {
      [HAIKU]: spent(4e6, 2),
    });
    assert.deepEqual([usd, list], [{ a: 0.5, b: 1.5 }, { a: 1, b: 3 }]);
  });
});

describe("a model's names", () => {
  it("are one across providers, dates and context sizes", () => {
    const names = [
      `${HAIKU}-20251001`,
      `${HAIKU}@20251001`,
      `${HAIKU}-latest`,
      `${HAIKU}[1m]`,
      `us.anthropic.${HAIKU}-20251001-v1:0`,
      "openrouter/anthropic/claude-haiku-4.5",
    ];
    assert.deepEqual(new Set(names.map(canonicalModel)), new Set([HAIKU]));
    assert.equal(canonicalModel("openai/gpt-5.5-2026-04-23"), "gpt-5.5");
  });

  it("lead calls to their stages when the total has both an alias and a dated id", () => {
    const dated = `${HAIKU}-20251001`;
    const calls = [call("a", dated, 1e6), call("b", dated, 2e6)];
    const { usd } = bill(calls, { [dated]: spent(1000, 0.001), [HAIKU]: spent(3e6, 3) });
    assert.deepEqual(usd, { a: 1, b: 2, [OTHER]: 0.001 });
  });

  it("need not agree at all, since the token counts do", () => {
    const guessed = { guessed: true };
    const calls = [call("a", HAIKU, 1e6), call("b", OPUS, 2e6, { thread: "t" })];
    const models = { "team-big": spent(2.5e6, 10, guessed), "team-small": spent(1e6, 4, guessed) };
    assert.deepEqual(bill(calls, models, { rows: { "team-small": ROW } }).usd, {
      a: 0.5,
      b: 8,
      [OTHER]: 2,
    });
  });

  it("find the user's row for an alias before any total has come", () => {
    const options = { rows: { mine: ROW }, before: [{ type: "init", model: "mine" }] };
    assert.deepEqual(bill([call("a", HAIKU, 1e6)], null, options).usd, { a: 0.5 });
  });
});

describe("missing counts", () => {
  const outputOnly = (output) => call("a", HAIKU, 0, { tokens: tokens({ output }) });

  it("give null when there are none", () => {
    const opening = outputOnly(1);
    for (const models of [null, {}, { [HAIKU]: { tokens: opening.tokens, usd: 5e-6 } }]) {
      const { usd, list } = bill([opening], models);
      assert.deepEqual([usd, list], [{ a: null }, { a: null }]);
    }
  });

  it("give a lower bound when a prompt, a call's end or the total is left out", () => {
    const whole = call("a", HAIKU, 1e6);
    const both = sumTokens([whole.tokens, outputOnly(2e5).tokens]);
    const bills = [
      bill([whole, outputOnly(0)], null),
      bill([outputOnly(2e5)], null),
      bill([whole, { ...whole, final: false }], { [HAIKU]: spent(1e6, 1) }),
      bill([whole], {}),
      bill([whole, outputOnly(2e5)], { [HAIKU]: { tokens: both, usd: 2 } }),
    ];
    assert.deepEqual(bills.map(({ usd }) => usd.a), [1, 1, 1, 1, 2]);
    assert.ok(bills.every(({ lowerBound }) => lowerBound));
    assert.equal(bill([whole], { [HAIKU]: spent(1e6, 1) }).lowerBound, false);
  });
});
