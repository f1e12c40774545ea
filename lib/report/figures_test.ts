import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { money, NONE, time, tokenCount } from "./figures.ts";

describe("figures", () => {
  it("tell what was not measured from zero", () => {
    assert.deepEqual([money(null), time(null), tokenCount(null)], [NONE, NONE, NONE]);
    assert.deepEqual([money(0), time(0), tokenCount(0)], ["$0.00", "0 s", "0"]);
  });

  it("change their unit as they grow", () => {
    assert.deepEqual([89, 90, 600].map(time), ["89 s", "1.5 min", "10 min"]);
    const counts = [9_999, 10_000, 999_499, 999_500];
    assert.deepEqual(counts.map(tokenCount), ["9999", "10k", "999k", "1.00M"]);
  });
});
