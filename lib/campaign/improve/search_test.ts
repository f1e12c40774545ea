import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { simulateDecision } from "../../../tests/support/simulated_decision.ts";
import { HABITS } from "../../analysis/comparison/habits.ts";
import { seededRandom } from "../../stats/random.ts";
import { recommended } from "./candidates.ts";
import { finalistsOf, screen } from "./screen.ts";
import { testInTurn, untilOneWins } from "./search.ts";

const TERMS = { goal: "cheaper", gap: 0.15, saving: 0.2, keep: Object.keys(HABITS) };
const HOLDOUT = Array.from({ length: 24 }, (_, index) => `${12 + index}`);
const USUAL = { cost: 1, pass: 0, testing: 0.8, turns: 0 };

/**
 * A search on 12 open and 24 held-out tasks, by the product's own screen, schedule and rule.
 * `effects` has, for each edit, what it changes on a task. The budget ends a decision at 400 runs.
 */
async function simulate(seed, effects, { spread = 0.25, goal = "cheaper" } = {}) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const tasks = Array.from(
    { length: 36 },
    () => ({ usd: Math.exp(normal()), pass: [0.05, 0.5, 0.95, 0.95][Math.floor(4 * random())] }),
  );
  const terms = { ...TERMS, goal };
  function play({ arm, task }) {
    const { cost, pass, testing, turns } = { ...USUAL, ...effects[arm]?.(Number(task)) };
    return {
      passed: random() < tasks[task].pass + pass,
      usd: tasks[task].usd * cost * Math.exp(spread * normal()),
      seconds: 1,
      turns: turns + 1 + Math.floor(3 * random()),
      stored: {
        meta: { decision: "own" },
        score: { trust: { untested_finish: random() > testing } },
      },
    };
  }
  const baseline = tasks.map((_, task) => play({ arm: "whole", task }));
  const runs = new Map();
  const runOf = (arm, task) =>
    runs.get(arm + task) ?? runs.set(arm + task, play({ arm, task })).get(arm + task);
  const edits = Object.keys(effects).map((name) => ({ name, kind: "edit", without: [] }));
  const screened = await screen(
    edits,
    { ...terms, openTasks: 12 },
    (some, pairs) =>
      some.map(({ name }) =>
        baseline.slice(0, pairs).map((run, task) => ({
          baseline: run,
          candidate: runOf(name, task),
        }))
      ),
  );

  const finalists = finalistsOf("whole", screened, terms);
  const { tested } = await testInTurn(untilOneWins(finalists), ([finalist]) => {
    const { standings: [{ verdict, costs }] } = simulateDecision({
      ...terms,
      baseline: "whole",
      candidates: [finalist.name],
      earlier_tests: finalists.indexOf(finalist),
      tasks: HOLDOUT,
      seed,
      skipped_reps: {},
    }, { lanes: 2, runs: 400, play });
    return {
      code: 0,
      tested: [{
        ...finalist,
        bill_ratio: costs.billRatio,
        decision: { goal, verdict, dead_end: null },
      }],
    };
  });
  return { winner: recommended(tested)?.name, tested };
}

const idle = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`idle${index}`, () => ({})]));

async function winners(trials, ...world) {
  const names = [];
  for (let seed = 1; seed <= trials; seed++) names.push((await simulate(seed, ...world)).winner);
  return names.filter(Boolean);
}

describe("a search", () => {
  for (const world of [{ spread: 0.25 }, { spread: 0.6 }, { goal: "better" }]) {
    it(`recommends an edit in at most 5% of 400 worlds where none does anything: ${JSON.stringify(world)}`, async () => {
      const { length } = await winners(400, idle(7), world);
      assert.ok(length <= 20, `${length}`);
    });
  }

  it("mostly finds the one that saves 30%", async () => {
    const found = await winners(100, { ...idle(6), lean: () => ({ cost: 0.7 }) });
    assert.ok(found.length >= 75 && found.every((name) => name === "lean"), `${found.length}`);
  });

  const isOpen = (task) => task < 12;
  const traps = {
    "helps only on the open tasks": [(task) => isOpen(task) && { cost: 0.5 }, "no-saving"],
    "skips the tests where the screen cannot see it": [
      (task) => ({ cost: 0.5, ...!isOpen(task) && { testing: 0.3 } }),
      "breaks-rule",
    ],
    "passes work to the PO there": [
      (task) => ({ cost: 0.5, ...!isOpen(task) && { turns: 1 } }),
      "breaks-rule",
    ],
  };
  for (const [name, [trap, verdict]] of Object.entries(traps)) {
    it(`turns down one that ${name}`, async () => {
      assert.equal((await simulate(1, { trap })).tested[0].decision.verdict, verdict);
      assert.deepEqual(await winners(40, { trap }), []);
    });
  }
});

describe("the finalists", () => {
  const cut = (name, kind, bill_ratio, dropped) => ({
    name,
    kind,
    without: [name],
    dropped,
    screen: { bill_ratio },
  });

  it("are first the cuts that seem to save, joined with what never fired, and then the best alone", () => {
    const cuts = [
      cut("idle", "never fired", 1.02),
      cut("a", "dear", 0.9),
      cut("b", "dear", 0.8),
      cut("c", "dear", 1),
      cut("d", "dear", 0.1, "collapsed"),
    ];
    assert.deepEqual(finalistsOf("kit", cuts, TERMS).map(({ without }) => without), [[
      "idle",
      "a",
      "b",
    ], ["b"]]);
  });

  it("are none if none seems to save 15%", () => {
    assert.deepEqual(finalistsOf("kit", [cut("a", "edit", 0.86)], TERMS), []);
    assert.equal(finalistsOf("kit", [cut("a", "edit", 0.85)], TERMS).length, 1);
  });
});
