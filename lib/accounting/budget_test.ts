import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { seededRandom } from "../stats/random.ts";
import { sum } from "../stats/summary.ts";
import { Budget } from "./budget.ts";

const RUN = { kinds: ["bare"] };
const expense = (state, usd, more) => ({ ...RUN, name: "a run", state, usd, seconds: 60, ...more });
const budget = (limitUsd, expenses, more) => new Budget(expenses, { limitUsd, ...more });

/** Runs spend in ten steps each, and are admitted and stopped as the lanes do it. */
function simulate({ limitUsd, lanes, costOf, tasks }) {
  const expenses = [];
  const atWork = () => expenses.filter(({ state }) => state === "at work");
  while (true) {
    while (atWork().length < lanes) {
      const task = expenses.length % tasks;
      const work = { kinds: [`task ${task}`, "bare"] };
      if (budget(limitUsd, expenses).admit([work]) !== "go") break;
      const name = `run ${expenses.length}`;
      expenses.push({ ...work, name, state: "at work", usd: 0, steps: 0, cost: costOf(task) });
    }
    // A dear run takes longer, so the first prices to be seen are the low ones.
    const [next] = atWork().sort((a, b) => (a.due ?? 0) - (b.due ?? 0));
    if (!next) return expenses;
    const now = next.due ?? 0;
    for (const run of atWork()) run.due ??= now;
    next.due = now + next.cost;
    next.steps++;
    next.usd = next.cost * next.steps / 10;
    if (next.steps === 10) next.state = "finished";
    else if (budget(limitUsd, expenses).isOverrun(next.name)) next.state = "cut short";
  }
}

describe("a budget", () => {
  it("buys runs, and is passed by no more than one, with costs that vary threefold", () => {
    const random = seededRandom(23);
    const worlds = {
      "at random": () => 1 + 2 * random(),
      "at the two ends": () => random() < 0.5 ? 1 : 3,
      "by task, the cheap ones first": (task) => task < 3 ? 1 : 3,
    };
    for (const [world, costOf] of Object.entries(worlds)) {
      for (let lanes = 1; lanes <= 16; lanes++) {
        for (const runs of [20, 21, 25, 33, 50]) {
          const limitUsd = 2 * runs;
          const expenses = simulate({ limitUsd, lanes, costOf, tasks: lanes % 2 ? 10 : 60 });
          const total = (some) => sum(some.map(({ usd }) => usd));
          const discarded = total(expenses.filter(({ state }) => state !== "finished"));
          const label = `${world}, ${lanes} lanes, $${limitUsd}: $${total(expenses)}`;
          assert.ok(discarded < 0.05 * limitUsd, `${label}, $${discarded} discarded`);
          assert.ok(total(expenses) <= limitUsd + 3, label);
          assert.ok(total(expenses) > limitUsd - 4, label);
        }
      }
    }
  });

  it("starts one thing while no price is known, and one of each kind that has none", () => {
    const other = { kinds: ["sp"] };
    assert.equal(budget(100, []).admit([RUN]), "go");
    assert.equal(budget(100, [expense("at work", 0)]).admit([other]), "wait");
    const priced = [expense("finished", 1), expense("at work", 0)];
    assert.equal(budget(100, priced).admit([other]), "go");
    assert.equal(budget(100, [...priced, expense("at work", 0, other)]).admit([other]), "wait");
    assert.equal(budget(null, [expense("at work", 0)]).admit([RUN]), "go");
  });

  it("must cover a run's partners too, or else their caps", () => {
    const spent = [expense("finished", 10)];
    assert.equal(budget(30, spent).admit([RUN]), "go");
    assert.deepEqual(budget(30, spent).admit([RUN, RUN]), { neededUsd: 24, leftUsd: 20 });
    assert.deepEqual(budget(30, spent).admit([{ ...RUN, capUsd: 25 }]).neededUsd, 25);
  });

  it("counts an unknown cost as the dearest like it, and a longer run as more", () => {
    const priced = [expense("finished", 1), expense("finished", 2)];
    const assumed = (state, seconds) =>
      budget(99, [...priced, expense(state, 0, { isUnknown: true, seconds })]).assumedUsd;
    assert.deepEqual([assumed("cut short", 900), assumed("finished", 1)], [2, 2]);
    assert.equal(assumed("finished", 600), 20);
  });

  it("stops at an unknown cost with no price to go by, unless the user gives one", () => {
    const unknown = (state) => expense(state, 0, { isUnknown: true });
    assert.deepEqual(budget(99, [unknown("finished")]).admit([RUN]), { unknown: "a run" });
    assert.equal(budget(99, [unknown("cut short")]).admit([RUN]), "go");
    assert.ok(budget(99, Array(4).fill(unknown("cut short"))).admit([RUN]).unknown);
    assert.equal(budget(99, [unknown("finished")], { guessUsd: 5 }).admit([RUN]), "go");
    assert.equal(budget(9, [unknown("finished")], { guessUsd: 5 }).admit([RUN]).leftUsd, 4);
  });

  it("lets a run finish, unless others with it would pass the budget by more than one run", () => {
    const running = (name, usd) => expense("at work", usd, { name });
    assert.ok(!budget(1, [running("a", 50)]).isOverrun("a"));
    const overrun = (usd) =>
      ["a", "b"].map((name) => budget(10, [running("a", 20), running("b", usd)]).isOverrun(name));
    assert.deepEqual([overrun(10), overrun(11)], [[false, false], [false, true]]);
  });
});
