import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { bettingInterval, evidenceAbove, evidenceBelow } from "../../stats/betting.ts";
import { runningRatioInterval } from "../../stats/running_ratio.ts";
import { PairOrder } from "./order.ts";
import { PairReader } from "./reader.ts";

const rounded = (...values) => values.map((value) => Number(value.toFixed(4)));

/**
 * Reads a pattern of pairs, repeated without end: wins, ties and losses. In M the candidate's run
 * was given up, in N the baseline's, and in V both. In B the candidate's is blocked for now.
 * `costs` are repeated too. Each is a ratio, or the fields of the two runs.
 */
function read(pattern, { costs = [1], candidates = 1, ...terms } = {}) {
  const reader = new PairReader({
    baseline: "bare",
    candidates: Array.from({ length: candidates }, (_, i) => `c${i}`),
    tasks: ["only"],
    goal: "better",
    gap: 0.15,
    saving: 0.2,
    seed: 1,
    skipped_reps: {},
    registered_at: "2027-01-02T00:00:00Z",
    ...terms,
  });
  reader.read(({ arm, task, rep }) => {
    if (rep > 1000) return undefined;
    const letters = pattern[task] ?? pattern;
    const letter = letters[(rep - 1) % letters.length];
    const cost = costs[(rep - 1) % costs.length];
    const [ours, theirs] = Array.isArray(cost) ? cost : [{ usd: cost }, { usd: 1 }];
    const givenUp = { status: "invalid", given_up: true };
    if (arm === "bare") {
      return /[NV]/.test(letter) ? givenUp : { passed: letter !== "W", ...theirs };
    }
    if (letter === "B") return { status: "blocked" };
    return /[MV]/.test(letter) ? givenUp : { passed: letter !== "L", ...ours };
  });
  return reader.standings[0];
}

function stop(pattern, options) {
  const { verdict, deadEnd, next } = read(pattern, options);
  return `${deadEnd ?? verdict} at ${next}`;
}

const cheaper = (costs, more) => stop("T", { goal: "cheaper", costs, ...more });
const dollars = (ours, theirs) => [{ usd: ours }, { usd: theirs }];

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
    assert.equal(stop("T", { goal: "cheaper", costs: [0.5, 0.8] }), "cheaper at 39");
    assert.equal(stop("T", { goal: "cheaper", costs: [0.8, 1.25] }), "no-saving at 16");
    assert.equal(stop("LT", { goal: "cheaper", costs: [0.5, 0.8] }), "worse at 17");
  });

  it("hold for the bill", () => {
    assert.equal(cheaper([dollars(8, 5), ...Array(4).fill(dollars(0.15, 0.4))]), "no-saving at 39");
    assert.equal(cheaper([0.92]), "no-saving at 8");
    assert.equal(cheaper([0.92], { saving: 0.05 }), "cheaper at 39");
  });

  it("hold for the goal no-worse", () => {
    const goal = "no-worse";
    assert.equal(stop("T", { goal }), "no-worse at 39");
    assert.equal(stop("TTTTTTTTWL", { goal }), "no-worse at 69");
    assert.equal(stop("LT", { goal }), "worse at 17");
    assert.equal(stop("T", { goal, costs: [1.6] }), "dearer at 8");
  });
});

describe("reading pairs", () => {
  it("reads a missing run against the candidate, and waits at one that is only blocked", () => {
    const counts = ({ wins, ties, losses, voidPairs }) => [wins, ties, losses, voidPairs];
    assert.deepEqual(counts(read("WMNVB")), [1, 1, 1, 1]);
    assert.equal(stop("WWB"), "inconclusive at 2");
  });

  it("gives no win to a candidate that crashes wherever the baseline passes", () => {
    for (const pattern of ["MMMMMMMWWW", "WWWMMMMMMM", "MWMMWMMWMM"]) {
      assert.match(stop(pattern), /^(no-gain|void pairs)/);
    }
  });

  it("gives up at 8 pairs that lack a score, if they are over a fifth of all", () => {
    assert.equal(stop("MW"), "void pairs at 15");
    assert.equal(stop("MWWWW"), "better at 24");
    assert.equal(stop("TTTTN"), "no-gain at 32");
  });

  it("drops a task on which neither side gets a score, and goes on with the others", () => {
    const { verdict, voidPairs } = read({ broken: "V", sound: "W" }, {
      tasks: ["broken", "sound"],
    });
    assert.deepEqual([verdict, voidPairs], ["better", 2]);
    assert.equal(stop("V"), "void pairs at 2");
  });

  it("lets a lower bound show that the candidate is dearer, and never that it is cheaper", () => {
    const atLeast = (usd, theirs = 1) => [{ usd, usd_is_lower_bound: true }, { usd: theirs }];
    assert.equal(cheaper([atLeast(0.1)]), "no costs at 45");
    assert.equal(cheaper([atLeast(0.1, 100), 0.5, 0.5, 0.5]), "no costs at 45");
    assert.equal(cheaper([atLeast(2)]), "no-saving at 7");
    assert.equal(cheaper([atLeast(0.1), ...Array(9).fill(0.5)]), "cheaper at 39");
  });

  it("takes no saving from a cost that is unknown", () => {
    assert.equal(cheaper([null]), "no costs at 45");
    assert.equal(cheaper([dollars(null, 100), 0.5, 0.5, 0.5]), "no costs at 45");
  });

  it("judges cost only on pairs whose two runs the decision made", () => {
    const run = (usd, meta) => ({ usd, stored: { meta } });
    const own = [run(1, { decision: "a" }), run(1, { decision: "a" })];
    for (const earlier of [{}, { decision: "b" }]) {
      const stored = [own[0], run(3, earlier)];
      assert.equal(cheaper([...Array(50).fill(stored), ...Array(50).fill(own)]), "no-saving at 58");
    }
    const unnamed = (started_at) => [run(1, {}), run(3, { started_at })];
    assert.equal(cheaper([unnamed("2027-01-01T00:00:00Z")]), "inconclusive at 1000");
    assert.equal(cheaper([unnamed("2027-01-03T00:00:00Z")]), "cheaper at 39");
  });

  it("stops where the stored runs of a baseline end, and judges no cost by them", () => {
    const since = (length) => ({
      goal: "no-worse",
      since: { runs: Array(length).fill({ task: "only" }) },
    });
    assert.equal(stop("T", since(20)), "no stored runs at 20");
    assert.equal(stop("T", { ...since(39), costs: [3] }), "no-worse at 39");
    assert.equal(stop("L", since(20)), "worse at 9");
  });

  it("holds a good verdict back until a named rule is shown kept, and ends if it is broken", () => {
    const run = (result) => ({
      usd: 1,
      stored: { meta: { decision: "a" }, score: { conformance: [{ rule: "tests", result }] } },
    });
    const keeping = (ours, theirs) => ({ keep: ["tests"], costs: [[run(ours), run(theirs)]] });
    assert.equal(stop("W", keeping("held", "held")), "better at 39");
    assert.equal(stop("W", keeping("broken", "held")), "breaks-rule at 9");
    assert.equal(stop("T", { goal: "no-worse", ...keeping("broken", "broken") }), "no-worse at 39");
    assert.equal(stop("T", keeping("held", "held")), "no-gain at 32");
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
