import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { bettingInterval, evidenceAbove, evidenceBelow } from "../../stats/betting.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";
import { PairOrder } from "./order.ts";
import { PairReader } from "./reader.ts";

const rounded = (...values) => values.map((value) => Number(value.toFixed(4)));

/** Reads a pattern of wins, ties, losses and void pairs, repeated without end. */
function stop(pattern, { goal = "better", ratios = [1], candidates = 1 } = {}) {
  const reader = new PairReader({
    baseline: "bare",
    candidates: Array.from({ length: candidates }, (_, i) => `c${i}`),
    tasks: ["only"],
    goal,
    gap: 0.15,
    seed: 1,
    skipped_reps: {},
  });
  reader.read(({ arm, rep }) => {
    if (rep > 1000) return undefined;
    const letter = pattern[(rep - 1) % pattern.length];
    if (arm === "bare") return { passed: letter !== "W", usd: 1, usd_list: null };
    if (letter === "V") return { status: "invalid" };
    if (letter === "B") return { status: "blocked" };
    return { passed: letter !== "L", usd: ratios[(rep - 1) % ratios.length], usd_list: null };
  });
  const [{ verdict, deadEnd, next }] = reader.standings;
  return `${deadEnd ?? verdict} at ${next}`;
}

describe("the check values of decide", () => {
  it("hold for the evidence on quality", () => {
    const above = evidenceAbove({ wins: 14, ties: 40, losses: 2 }, 0);
    const below = evidenceBelow({ wins: 3, ties: 50, losses: 3 }, 0.15);
    assert.deepEqual(rounded(above, below), [81.2718, 40.1223]);
    const { low, high } = bettingInterval({ wins: 20, ties: 60, losses: 5 });
    assert.deepEqual(rounded(low, high), [0.0145, 0.3488]);
    assert.deepEqual(bettingInterval({ wins: 0, ties: 0, losses: 0 }), { low: -1, high: 1 });
  });

  it("hold for the interval on cost", () => {
    const interval = (n, ratios) =>
      runningRatioInterval(
        Array.from({ length: n }, (_, i) => Math.log(ratios[i % ratios.length])),
        1,
      );
    assert.deepEqual(rounded(...Object.values(interval(10, [0.5, 0.8]))), [0.4332, 0.9233]);
    assert.deepEqual(rounded(...Object.values(interval(10, [1.13]))), [1.0469, 1.2197]);
    assert.equal(interval(6, [0.5, 0.8]), null);
  });

  it("hold for the goal better", () => {
    assert.equal(stop("W"), "better at 9");
    assert.equal(stop("T"), "no-gain at 32");
    assert.equal(stop("WTTT"), "better at 33");
    assert.equal(stop("WTTT", { candidates: 10 }), "better at 49");
    assert.equal(stop("WTTTWTTTLT"), "better at 245");
  });

  it("hold for the goal cheaper", () => {
    assert.equal(stop("T", { goal: "cheaper", ratios: [0.5, 0.8] }), "cheaper at 39");
    assert.equal(stop("T", { goal: "cheaper", ratios: [0.8, 1.25] }), "no-saving at 16");
    assert.equal(stop("LT", { goal: "cheaper", ratios: [0.5, 0.8] }), "worse at 17");
  });
});

describe("reading pairs", () => {
  it("passes over a void pair, and waits at a blocked run", () => {
    assert.equal(stop("VW"), "better at 18");
    assert.equal(stop("WWB"), "inconclusive at 2");
  });

  it("gives up when no verdict can come", () => {
    assert.equal(stop("V"), "void pairs at 8");
    assert.equal(stop("T", { goal: "cheaper", ratios: [null] }), "no costs at 45");
  });

  it("keeps the order that stored decisions were made in", () => {
    const order = new PairOrder({ tasks: [..."abcde"], seed: 7, skipped_reps: { mine: 2 } });
    const entries = Array.from({ length: 15 }, (_, position) => order.entry(position, "mine"));
    assert.equal(entries.map(({ task }) => task).join(""), "aebdcecadbaebcd");
    assert.equal(entries.map(({ rep }) => rep).join(""), "333334444455555");
    assert.deepEqual(entries.map((entry) => order.positionOf(entry)), [...entries.keys()]);
    assert.equal(order.positionOf({ arm: "mine", task: "a", rep: 2 }), null);
  });
});
