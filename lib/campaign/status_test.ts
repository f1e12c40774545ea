import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { affordableRuns, secondsLeft } from "./status.ts";

const ran = (began: number, ended: number, wall_s = ended - began, arm = "a") => ({
  arm,
  wall_s,
  began,
  ended,
});
const waiting = (count: number, arm = "a") =>
  Array.from({ length: count }, () => ({ arm, seconds: null }));
const justStarted = { arm: "a", seconds: 0 };

describe("the time left", () => {
  it("is unknown until a run is scored", () => {
    assert.equal(secondsLeft({ finished: [], open: waiting(3), lanes: 2, now: 50 }), null);
  });

  it("counts the time that scoring takes", () => {
    const finished = [ran(0, 100, 10), ran(0, 100, 10)];
    assert.equal(
      secondsLeft({ finished, open: [justStarted, ...waiting(5)], lanes: 2, now: 100 }),
      300,
    );
  });

  it("counts set-up, discarded attempts and lanes that never came", () => {
    // Two runs finish in 200 s, whatever the plan says.
    const finished = [ran(50, 100), ran(150, 200)];
    assert.equal(
      secondsLeft({ finished, open: [justStarted, ...waiting(3)], lanes: 8, now: 200 }),
      400,
    );
  });

  it("weighs each arm by its own runs", () => {
    const finished = [ran(0, 10), ran(10, 110, 100, "slow")];
    assert.equal(
      secondsLeft({ finished, open: [justStarted, ...waiting(2, "slow")], lanes: 1, now: 110 }),
      210,
    );
  });

  it("is never less than the longest run has to go", () => {
    const open = [{ arm: "a", seconds: 20 }];
    assert.equal(
      secondsLeft({ finished: [ran(0, 100), ran(0, 100)], open, lanes: 2, now: 120 }),
      80,
    );
  });

  it("leaves out the time for which the matrix was stopped", () => {
    assert.equal(
      secondsLeft({ finished: [ran(0, 100)], open: waiting(2), lanes: 1, now: 90_000 }),
      200,
    );
    assert.equal(
      secondsLeft({ finished: [ran(-90_000, -5, 100)], open: waiting(4), lanes: 2, now: 1 }),
      200,
    );
  });
});

describe("the runs that a budget has money for", () => {
  it("are what is left once those at work have cost as much as the others", () => {
    assert.equal(affordableRuns({ usdLeft: 10, prices: [1, 3], atWork: [0.5, 1.5, 4] }), 4);
    assert.equal(affordableRuns({ usdLeft: 1, prices: [2], atWork: [0] }), 0);
    assert.equal(affordableRuns({ usdLeft: 10, prices: [], atWork: [] }), null);
  });
});
