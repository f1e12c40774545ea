import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { capped, invalid } from "./endings.ts";
import { turnEnding } from "./turn_ending.ts";
import { stopFor } from "./turn_watch.ts";

const OUTAGE = { type: "retry", status: 529 };
const LIMIT = { type: "retry", status: 429, resetsAt: 2e9 };

function endingOf({ record = {}, events = [], stop = null, budgeted = false }) {
  const turn = {
    outcome: { events, stop, code: 1, stderr: "boom" },
    record: { ending: "done", tokens: 9, usd: 1, command: null, prompt: "p", text: "", ...record },
    budgeted,
  };
  return turnEnding(turn, { commands: { plan: "plan" }, signal: new AbortController().signal });
}

describe("what a turn means for its run", () => {
  it("goes on after an answer", () => {
    assert.deepEqual(endingOf({}), { ending: null, error: null });
  });

  it("scores the worker's own ending", () => {
    assert.deepEqual(endingOf({ record: { ending: "refusal" } }).ending, capped("refusal"));
  });

  it("voids a pack's command that called no model, but not the CLI's own", () => {
    assert.equal(endingOf({ record: { tokens: 0, command: "plan" } }).ending.status, "invalid");
    assert.equal(endingOf({ record: { tokens: 0, command: "clear" } }).ending, null);
  });

  it("blames a timeout during an outage on the provider, and a leak on nobody else", () => {
    assert.equal(
      endingOf({ events: [OUTAGE], stop: stopFor(capped("timeout")) }).error.status,
      529,
    );
    const leak = invalid("leak", "a canary");
    assert.equal(endingOf({ events: [OUTAGE], stop: stopFor(leak) }).ending, leak);
  });

  it("waits for a usage limit only if the budget can still be kept", () => {
    const unpriced = { record: { usd: null }, events: [LIMIT] };
    assert.equal(endingOf(unpriced).error.resetsAt, 2e9);
    assert.equal(endingOf({ ...unpriced, budgeted: true }).ending.status, "blocked");
  });

  it("quotes a CLI that ended with no answer", () => {
    assert.match(endingOf({ record: { ending: "error" } }).ending.cause, /exit 1 .*: boom/);
  });
});
