import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { contextRotSlope } from "./trajectory.ts";

describe("the context-rot slope", () => {
  it("fits all the points, not only the ends", () =>
    assert.equal(contextRotSlope([1, 1, 0.5, 0.25]), -0.275));
  it("is exactly 0 for a flat line", () => assert.equal(contextRotSlope([0.1, 0.1, 0.1, 0.1]), 0));
  it("needs two milestones", () => assert.equal(contextRotSlope([1]), null));
});
