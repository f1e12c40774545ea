import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { armColour, logTicks, shortened } from "./scales.ts";

describe("a chart's scales", () => {
  it("have fewer ticks in a decade as the range widens", () => {
    assert.deepEqual(logTicks([0.9, 3.5]), [1, 1.5, 2, 3]);
    assert.deepEqual(logTicks([0.005, 200]), [0.01, 0.1, 1, 10, 100]);
  });

  it("keep the baseline's colour for the baseline, however many arms there are", () => {
    assert.deepEqual([0, 7, 8].map(armColour), ["var(--c0)", "var(--c7)", "var(--c1)"]);
  });

  it("shorten a name in the middle", () => {
    assert.equal(shortened("brainstorming [subagent]", 20), "brainstor…[subagent]");
  });
});
