import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { tempFolder } from "../system/places.ts";
import { Backoff, endPauses, isPausedAtUsageLimit, pauseSecondsLeft } from "./backoff.ts";

const never = new AbortController().signal;

describe("a backoff", () => {
  it("triples its pause, gives up after its retries, and starts over after a success", async () => {
    using out = tempFolder();
    using backoff = new Backoff(out.path, { retries: 3, backoffSeconds: 1 / 128 });
    const pauses = [];
    for (let failure = 0; failure < 4; failure++) {
      pauses.push(backoff.failed());
      await backoff.over(never);
    }
    backoff.succeeded();
    assert.deepEqual([...pauses, backoff.failed()], [1 / 128, 3 / 128, 9 / 128, null, 1 / 128]);
  });

  it("pauses once for a usage limit that several lanes meet, at the cost of no retry", () => {
    using out = tempFolder();
    {
      using backoff = new Backoff(out.path, { retries: 1, backoffSeconds: 1 });
      const until = Date.now() + 3_600_000;
      assert.deepEqual([until, until + 5, until - 5].map((time) => backoff.limited(time)), [
        true,
        false,
        false,
      ]);
      assert.equal(backoff.failed(), 1);
      assert.ok(pauseSecondsLeft(out.path) > 3000);
      assert.equal(isPausedAtUsageLimit(out.path), true);
    }
    assert.equal(pauseSecondsLeft(out.path), 0);
  });

  it("counts one outage once, and holds other processes until it ends", async () => {
    using out = tempFolder();
    using backoff = new Backoff(out.path, { retries: 1, backoffSeconds: 1e6 });
    assert.equal(backoff.failed(), 1800);
    assert.ok(backoff.failed()! > 1000 && pauseSecondsLeft(out.path) > 1000);
    assert.equal(isPausedAtUsageLimit(out.path), false);

    using other = new Backoff(out.path, { retries: 1, backoffSeconds: 1 });
    const order = [];
    setTimeout(() => {
      order.push("ended");
      endPauses(out.path);
    }, 10);
    await other.over(never);
    assert.deepEqual([...order, "resumed"], ["ended", "resumed"]);
  });
});
