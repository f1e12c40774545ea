import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { writeRun } from "../../tests/support/fake_runs.ts";
import { LIST_PRICES } from "../bench/prices.ts";
import { Backoff } from "../campaign/backoff.ts";
import { planOf } from "../campaign/shard.ts";
import { progressReader } from "../campaign/status.ts";
import { identityKey } from "../store/identity.ts";
import { tempFolder } from "../system/places.ts";
import { matrixSummary } from "./lanes_view.ts";

describe("a matrix's summary", () => {
  it("counts down to the budget's end, and not to that of a decision's schedule", () => {
    using out = tempFolder();
    writeRun(out.path, { config: "bare", rep: 1, usd: 0.99 });
    const runs = Array.from({ length: 300 }, (_, index) => ({
      key: identityKey({ bench: "test", task: "F1", arm: "bare", rep: index + 1, tag: null }),
      arm: "bare",
    }));
    const read = (budget_usd) => {
      const plan = { tag: null, lanes: 1, started_at: Date.parse("2100-01-01"), stops_early: true };
      return progressReader(out.path, {
        plan: { ...plan, runs, budget_usd },
        prices: LIST_PRICES,
      })();
    };
    const { affordable, seconds_left } = read(11).status;
    assert.deepEqual([affordable, Math.round(seconds_left)], [10, 1188]);
    assert.equal(read(1000).status.affordable, 299);
    assert.match(matrixSummary(read(11), { rehearsal: false }), /^1 scored; \$1.00 of \$11/);
  });

  it("names the cause of the pause that ends last", () => {
    using out = tempFolder();
    using backoff = new Backoff(out.path, { retries: 1, backoffSeconds: 600 });
    const plan = planOf([], { tag: null, settings: { jobs: 1, budgetUsd: undefined } });
    const read = progressReader(out.path, { plan, prices: LIST_PRICES });
    const summary = () => matrixSummary(read(), { rehearsal: false });

    assert.doesNotMatch(summary(), /paused/);
    backoff.failed();
    assert.match(summary(), /paused for .+ after a provider's error$/);
    backoff.limited(Date.now() + 3_600_000);
    assert.match(summary(), /paused for .+ at a usage limit$/);
  });
});
