import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { RunSpend } from "./run_spend.ts";

function spendWith({ run = null, campaign = null, signal = new AbortController().signal }) {
  return new RunSpend(run, { signal, dollarsLeft: () => campaign });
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

  it("gives a turn the smaller of the two budgets", () => {
    assert.equal(spendWith({}).dollarsLeft(), null);
    assert.equal(spendWith({ run: 5, campaign: 2 }).dollarsLeft(), 2);
    assert.equal(spendWith({ run: 1, campaign: 2 }).dollarsLeft(), 1);
  });

  it("holds only the worker to the run's budget, and scores a run that reaches it", () => {
    const spend = spendWith({ run: 2 });
    spend.addPo(9);
    assert.equal(spend.reasonToStop(), null);
    spend.setCurrentTurn(2);
    assert.equal(spend.reasonToStop().status, "scored");
  });

  it("scores no run that the campaign's budget or a signal cut short", () => {
    assert.equal(spendWith({ campaign: 0 }).reasonToStop().end_reason, "budget");
    assert.equal(spendWith({ run: 9, campaign: 0.01 }).budgetEnding().status, "interrupted");
    assert.equal(spendWith({ signal: AbortSignal.abort() }).reasonToStop().end_reason, "signal");
  });
});
