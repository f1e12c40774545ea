import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { RunSpend } from "./conversation.ts";

function spendWith({ run = null, overrun = false, signal = new AbortController().signal }) {
  return new RunSpend(run, { signal, isOverBudget: () => overrun });
}

describe("a run's spend", () => {
  it("counts the turn under way once", () => {
    const spend = spendWith({});
    spend.setCurrentTurn(1);
    spend.setCurrentTurn(2);
    spend.addPo(0.5);
    assert.equal(spend.total, 2.5);
    spend.finishTurn(3);
    assert.equal(spend.total, 3.5);
  });

  it("gives a turn what is left of the run's budget", () => {
    assert.equal(spendWith({}).dollarsLeft(), null);
    const spend = spendWith({ run: 5 });
    spend.finishTurn(2);
    assert.equal(spend.dollarsLeft(), 3);
  });

  it("holds only the worker to the run's budget, and scores a run that reaches it", () => {
    const spend = spendWith({ run: 2 });
    spend.addPo(9);
    assert.equal(spend.reasonToStop(), null);
    spend.setCurrentTurn(2);
    assert.equal(spend.reasonToStop().status, "scored");
  });

  it("scores no run that the campaign's budget or a signal cut short", () => {
    assert.equal(spendWith({ overrun: true }).reasonToStop().end_reason, "budget");
    assert.equal(spendWith({ signal: AbortSignal.abort() }).reasonToStop().end_reason, "signal");
  });
});
