import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { inLanes } from "./concurrency.ts";

describe("steps in lanes", () => {
  it("fill every lane and no more, and keep their order", async () => {
    let [running, most] = [0, 0];
    const step = (ms) => async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, ms));
      running--;
      return ms;
    };
    assert.deepEqual(await inLanes(2, [30, 1, 2, 3].map(step)), [30, 1, 2, 3]);
    assert.equal(most, 2);
  });
});
