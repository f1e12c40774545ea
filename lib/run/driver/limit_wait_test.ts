import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { LimitWait, pauseAlone } from "./limit_wait.ts";

function waiter(limitWaitHours: number, signal = new AbortController().signal) {
  const pauses: number[] = [];
  const pause = (untilMs) =>
    Promise.resolve(void pauses.push(Math.round((untilMs - Date.now()) / 10_000) * 10));
  return {
    pauses,
    limits: new LimitWait({ signal, pause }, { limitWaitHours, backoffSeconds: 100 }),
  };
}

const endingIn = (seconds) => ({
  status: 429,
  text: "limit",
  resetsAt: Date.now() / 1000 + seconds,
});

describe("LimitWait", () => {
  it("bounds each limit, not their sum over a run", async () => {
    const { pauses, limits } = waiter(6);
    assert.equal(await limits.waitOut(endingIn(5 * 3600)), null);
    limits.lifted();
    assert.equal(await limits.waitOut(endingIn(5 * 3600)), null);
    limits.lifted();
    assert.equal((await limits.waitOut(endingIn(7 * 3600))).end_reason, "usage_limit");
    assert.deepEqual(pauses, [18_000, 18_000]);
  });

  it("tries ever later, and gives up, if a limit outlives the time that it gave", async () => {
    const { pauses, limits } = waiter(1);
    let ending = null;
    while (ending === null) ending = await limits.waitOut(endingIn(-10));
    assert.deepEqual([pauses, ending.end_reason], [[100, 300, 900], "usage_limit"]);
  });

  it("does not wait for an outage, or with a bound of 0", async () => {
    const { pauses, limits } = waiter(0);
    assert.equal(
      (await limits.waitOut({ status: 529, text: "overloaded" })).end_reason,
      "provider_error",
    );
    assert.equal((await limits.waitOut(endingIn(1))).end_reason, "usage_limit");
    assert.deepEqual(pauses, []);
  });

  it("ends at Ctrl-C", async () => {
    const stop = new AbortController();
    const { signal } = stop;
    const pause = (untilMs) => pauseAlone(untilMs, signal);
    const waiting = new LimitWait({ signal, pause }, { limitWaitHours: 6, backoffSeconds: 5 })
      .waitOut(endingIn(3600));
    stop.abort();
    assert.equal((await waiting).status, "interrupted");
  });
});
