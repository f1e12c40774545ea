import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { routingOf } from "./routing_rates.ts";

it("does not narrow an interval for repeats of the same prompts", () => {
  const prompts = { should: ["a", "b"], shouldNot: [] };
  const routing = (repeats) =>
    routingOf("plan", prompts, new Map([["a", Array(repeats).fill(["plan"])], ["b", [[]]]]));
  assert.deepEqual(routing(20), routing(1));
  const { rate, low, high } = routing(1).recall;
  // Wilson's interval for 1 of 2.
  assert.deepEqual([rate, low.toFixed(4), high.toFixed(4)], [0.5, "0.0945", "0.9055"]);
});
