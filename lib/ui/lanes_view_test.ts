import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { LIST_PRICES } from "../bench/prices.ts";
import { Backoff } from "../campaign/backoff.ts";
import { planOf } from "../campaign/shard.ts";
import { progressReader } from "../campaign/status.ts";
import { tempFolder } from "../system/places.ts";
import { matrixSummary } from "./lanes_view.ts";

describe("a matrix's summary", () => {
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
