import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../bench/bench.ts";
import { ownPath } from "../bench/embedded.ts";
import { changedInputs, correctedInputs } from "../analysis/frozen_inputs.ts";

const RELEASED = {
  F1: "4fea5a3626b0d1ed",
  F2: "7fc720cfcc25c519",
  F3: "00cc9e60760c8b4f",
  F4: "a0048fe4f8792a20",
  WV1: "e3e6da855cfc39ec",
  WV2: "ef9d3baf5ffcd590",
};

const inputs = (task, oracle) => ({ tasks: { [task]: { oracle } }, packs: {} });

describe("a registration of a released oracle", () => {
  it("stands with today's, and a correction is named", async () => {
    const bench = await loadBench(ownPath());
    const corrected = Object.entries(RELEASED).flatMap(([task, hash]) => {
      const [then, now] = [inputs(task, hash), inputs(task, bench.task(task).hashes.oracle)];
      assert.deepEqual(changedInputs(then, now), [], "Add the new hash to CORRECTED_ORACLES.");
      return correctedInputs(then, now);
    });
    assert.deepEqual(corrected, ["oracle of F1", "oracle of F2"]);
  });

  it("does not stand with any other", () => {
    assert.equal(changedInputs(inputs("F1", RELEASED.F1), inputs("F1", "other")).length, 1);
  });
});
