import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { excuseCrowding } from "../../system/clock.ts";
import { TurnWatch } from "./turn_watch.ts";

function watching(rules = {}) {
  return new TurnWatch({
    wired: { commands: {}, check: () => null },
    resumed: false,
    commands: [],
    canaries: ["canary-1"],
    secondsLeft: 1000,
    stallSeconds: 100,
    lingerSeconds: 10,
    killAfter: () => false,
    ...rules,
  });
}

describe("the watch over a turn", () => {
  it("voids a run whose stream holds a canary", () => {
    assert.equal(watching().onLine("no secret", 0), null);
    assert.equal(watching().onLine("a canary-1", 0).reason, "leak");
  });

  it("measures a stall from the last line, and a timeout from the start", () => {
    const watch = watching();
    watch.onLine("x", 50);
    assert.equal(watch.onTick(149), null);
    assert.equal(watch.onTick(151).reason, "stalled");
    watch.onLine("x", 1000);
    assert.equal(watch.onTick(1001).reason, "timeout");
  });

  it("counts no time that was lost to throttling or to a crowd of lanes", () => {
    let throttles = 0;
    const watch = watching({ stallSeconds: 5000, throttled: () => throttles++ });
    const see = (at, event) => [watch.onLine("x", at), watch.onEvent(event)];
    see(10, { type: "retry", status: 500 });
    see(100, { type: "retry", status: 429 });
    see(130, { type: "retry", status: 529 });
    see(160, { type: "call", thread: null });
    excuseCrowding(40);
    assert.deepEqual([throttles, watch.onTick(1099)], [2, null]);
    assert.equal(watch.onTick(1101).reason, "timeout");
  });

  it("ends a CLI that stays after its answer, once no subagent is at work", () => {
    const watch = watching();
    const subagent = { type: "background", kind: "subagent", id: "a" };
    watch.onEvent({ ...subagent, running: true });
    watch.onEvent({ type: "end" });
    assert.equal(watch.onTick(11), null);
    watch.onEvent({ ...subagent, running: false });
    assert.deepEqual(watch.onTick(11), { reason: "lingering" });
  });

  it("voids a run whose flow would type a command that did not load", () => {
    const stop = watching({ commands: ["plan"] }).onEvent({ type: "init", commands: ["other"] });
    assert.match(stop.ending.cause, /\/plan did not load/);
  });
});
