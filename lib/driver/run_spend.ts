import { sumKnown } from "../accounting/money.ts";
import { capped, INTERRUPTED, OUT_OF_BUDGET, type RunEnding } from "./endings.ts";
import type { Supervisor } from "./supervisor.ts";

function isUsedUp(dollarsLeft: number | null): boolean {
  return dollarsLeft !== null && dollarsLeft <= 0;
}

/** What a run has spent, held against its own budget and the campaign's. */
export class RunSpend {
  #finishedTurns = 0;
  #currentTurn = 0;
  #po = 0;

  constructor(
    private runBudgetUsd: number | null,
    private supervisor: Pick<Supervisor, "signal" | "dollarsLeft">,
  ) {}

  get total(): number {
    return sumKnown([this.#finishedTurns, this.#currentTurn, this.#po]);
  }

  setCurrentTurn(usd: number): void {
    this.#currentTurn = usd;
  }

  finishTurn(usd: number): void {
    this.#finishedTurns += usd;
    this.#currentTurn = 0;
  }

  addPo(usd: number): void {
    this.#po += usd;
  }

  /** The most that the next turn may cost; null with no budget. */
  dollarsLeft(): number | null {
    const limits = [this.#runDollarsLeft(), this.supervisor.dollarsLeft()];
    const set = limits.filter((usd) => usd !== null);
    return set.length > 0 ? Math.min(...set) : null;
  }

  /** Why no more may be spent; null if more may. */
  reasonToStop(): RunEnding | null {
    if (this.supervisor.signal.aborted) return INTERRUPTED;
    if (isUsedUp(this.#runDollarsLeft())) return capped("run_budget");
    return isUsedUp(this.supervisor.dollarsLeft()) ? OUT_OF_BUDGET : null;
  }

  /** The ending when the CLI stopped at the budget that we gave it, which may be a little early. */
  budgetEnding(): RunEnding {
    const hasCampaignBudget = this.supervisor.dollarsLeft() !== null;
    return this.reasonToStop() ?? (hasCampaignBudget ? OUT_OF_BUDGET : capped("run_budget"));
  }

  /** The run's budget is the worker's alone. */
  #runDollarsLeft(): number | null {
    if (this.runBudgetUsd === null) return null;
    return this.runBudgetUsd - this.#finishedTurns - this.#currentTurn;
  }
}
