import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { followCrowding } from "../system/clock.ts";
import { sleep } from "../system/interrupt.ts";
import { Capacity, laneLimit } from "./capacity.ts";

const GB = 2 ** 30;
const LIMITS = { least: 2, most: 16, scoring: 2 };

function idleMachine() {
  const machine = { cores: 2, busy: 0, free: 64 * GB };
  return Object.assign(machine, { freeBytes: () => machine.free, busyShare: () => machine.busy });
}

/** Opens lanes for as long as there is room, with a look at the cores after each. */
function fill(capacity) {
  const lanes = [];
  for (capacity.sample(); capacity.hasRoom(); capacity.sample()) lanes.push(capacity.open());
  return lanes;
}

const close = (lanes) => lanes.forEach((lane) => lane[Symbol.dispose]());

describe("the lanes of a decision", () => {
  it("are as many as the memory holds, unless the user has given a number", () => {
    const limit = (free, choosesLanes = true) =>
      laneLimit({ settings: { jobs: 2 }, choosesLanes }, { freeBytes: () => free * GB });
    assert.deepEqual([limit(1), limit(7), limit(500), limit(500, false)], [2, 5, 16, 2]);
  });

  it("go beyond two only while cores and memory are free", () => {
    const machine = Object.assign(idleMachine(), { busy: 1 });
    using capacity = new Capacity(LIMITS, machine);
    assert.equal(fill(capacity).length, 2);
    Object.assign(machine, { busy: 0, free: GB });
    assert.equal(fill(capacity).length, 0);
    machine.free = 64 * GB;
    assert.equal(fill(capacity).length, 14);
  });

  it("halve once for each wave of throttling, fall to two at a block, and grow by one", () => {
    using capacity = new Capacity(LIMITS, idleMachine());
    const first = fill(capacity);
    for (const lane of first) lane.throttled();
    for (const lane of first) capacity.succeeded(lane);
    close(first);
    const second = fill(capacity);
    assert.equal(second.length, 8);
    capacity.blocked();
    close(second);
    const third = fill(capacity);
    assert.equal(third.length, 2);
    capacity.succeeded(third[0]);
    assert.equal(fill(capacity).length, 1);
  });

  it("are scored two at a time, in turn, and not while workers fill the cores", async () => {
    const machine = idleMachine();
    using capacity = new Capacity(LIMITS, machine);
    const lanes = fill(capacity);
    machine.busy = 1;
    capacity.sample();
    const scored = [];
    const { signal } = new AbortController();
    const waits = [3, 1, 2].map((index) =>
      lanes[index].awaitScoring(signal).then(() => scored.push(index))
    );
    await sleep(0.1);
    assert.deepEqual(scored, []);
    machine.busy = 0;
    capacity.sample();
    await waits[1];
    await sleep(0.1);
    assert.deepEqual(scored, [3, 1]);
    close([lanes[3]]);
    await waits[2];
  });

  it("give every time limit back what a crowd takes from it", () => {
    const machine = idleMachine();
    using capacity = new Capacity({ ...LIMITS, most: 8 }, machine);
    const excused = followCrowding();
    const lanes = fill(capacity);
    assert.equal(excused(), 0);
    machine.busy = 1;
    for (let sample = 0; sample < 5; sample++) capacity.sample();
    assert.equal(excused().toFixed(2), "0.75");
    close(lanes.slice(2));
    capacity.sample();
    assert.equal(excused().toFixed(2), "0.75");
  });
});
