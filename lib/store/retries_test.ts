import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { failedByItself, isGivenUp } from "./retries.ts";

const run = (status, end_reason, meta = {}) => ({ meta, score: { status, end_reason } });

describe("a run without a score", () => {
  it("is blocked by its own fault only if a run that began after it was scored", () => {
    const blocked = { ...run("blocked", "provider_error"), finishedAt: Date.parse("2027-01-02") };
    const isOwn = (status, started_at) =>
      failedByItself(blocked, [run(status, "done", { started_at })]);
    assert.equal(isOwn("scored", "2027-01-03"), true);
    assert.equal(isOwn("scored", "2027-01-01"), false);
    assert.equal(isOwn("blocked", "2027-01-03"), false);
  });

  it("is given up when it fails in the same way again", () => {
    const after = (failed_before) =>
      [["invalid", "agent_error"], ["blocked", "stalled"], ["blocked", "login"]]
        .map((ending) => isGivenUp(run(...ending, { failed_before })));
    assert.deepEqual(after([]), [false, false, false]);
    assert.deepEqual(after(["invalid"]), [true, false, false]);
    assert.deepEqual(after(["blocked"]), [false, true, false]);
  });

  it("gets no second attempt after a leak", () => {
    assert.ok(isGivenUp(run("invalid", "leak", { failed_before: [] })));
    assert.ok(!isGivenUp(run("blocked", "stalled")));
  });
});
