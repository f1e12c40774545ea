import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { simulateDecision } from "../../../tests/support/simulated_decision.ts";
import { entryKey } from "../../analysis/dataset/dataset.ts";
import { seededRandom } from "../../stats/random.ts";
import { mean } from "../../stats/summary.ts";
import { PairSchedule } from "./stored_pairs.ts";

const TERMS = {
  baseline: "bare",
  candidates: ["mine"],
  tasks: Array.from({ length: 20 }, (_, task) => String(task)),
  goal: "better",
  gap: 0.15,
  saving: 0.2,
  seed: 1,
  skipped_reps: {},
};

describe("the schedule of decide", () => {
  it("calls equal configs better at most 5% of the time, though failures finish sooner", () => {
    const random = seededRandom(16);
    const trials = 400;
    const verdicts = Array.from({ length: trials }, (_, seed) => {
      const { standings } = simulateDecision({ ...TERMS, seed }, {
        lanes: 32,
        runs: 360,
        play({ arm, task }) {
          const passed = random() < 0.2 + 0.03 * Number(task);
          // The baseline gives up at once, so the candidate's wins are the first pairs to end.
          const failing = arm === "bare" ? 1 : 40;
          const passing = arm === "bare" ? 100 : 50;
          return { passed, seconds: (passed ? passing : failing) * (0.5 + random()) };
        },
      });
      return standings[0].verdict;
    });
    const share = (wanted) => verdicts.filter((verdict) => verdict === wanted).length / trials;
    assert.ok(share("better") <= 0.05, `better in ${share("better")}`);
    assert.ok(share("no-gain") > 0.3, `no-gain in ${share("no-gain")}`);
  });

  it("reads the same pairs on 32 lanes as on one, and wastes few more", () => {
    const wasted = [];
    for (let seed = 0; seed < 30; seed++) {
      const play = ({ arm, task, rep }) => {
        const random = seededRandom(seed * 1e6 + Number(task) * 1e4 + rep * 10 + arm.charCodeAt(0));
        const passed = random() < (arm === "bare" ? 0.5 : 0.65);
        return { passed, seconds: (passed ? 10 : 1) * random() };
      };
      const [one, many] = [1, 32].map((lanes) =>
        simulateDecision({ ...TERMS, seed }, { lanes, runs: Infinity, play })
      );
      assert.deepEqual(many.standings, one.standings);
      assert.notEqual(one.standings[0].verdict, "inconclusive");
      assert.equal(one.runs, 2 * one.standings[0].next);
      wasted.push((many.runs - one.runs) / 2);
    }
    assert.ok(Math.max(...wasted) <= 15 && mean(wasted) < 9, `${wasted}`);
  });

  it("starts no more than eight pairs before it has read one", () => {
    const schedule = new PairSchedule(TERMS, 64);
    const admitted = schedule.plannedEntries().filter((entry) => schedule.admit(entry) === "go");
    assert.equal(admitted.length, 16);
  });

  it("plans only the candidate's runs against stored ones, and no more than there are", () => {
    const runs = ["3", "1", "3"].map((task) => ({ task }));
    const planned = new PairSchedule({ ...TERMS, since: { runs } }).plannedEntries();
    assert.deepEqual(planned.map(entryKey), ['["3","mine",1]', '["1","mine",1]', '["3","mine",2]']);
  });

  it("shares the baseline's runs, and lets each candidate leave at its own verdict", () => {
    const { standings, runs } = simulateDecision({ ...TERMS, candidates: ["good", "same"] }, {
      lanes: 1,
      runs: Infinity,
      play: ({ arm }) => ({ passed: arm === "good", seconds: 1 }),
    });
    assert.deepEqual(standings.map(({ verdict, next }) => [verdict, next]), [
      ["better", 10],
      ["no-gain", 32],
    ]);
    assert.equal(runs, 10 + 32 + 32);
  });

  it("makes a run without a score again, until it is given up", () => {
    const schedule = new PairSchedule(TERMS);
    const [baseline, candidate] = schedule.plannedEntries();
    schedule.update(({ arm }) => ({ status: "invalid", given_up: arm !== "bare" || undefined }));
    assert.deepEqual([schedule.admit(baseline), schedule.admit(candidate)], ["go", "skip"]);
  });
});
