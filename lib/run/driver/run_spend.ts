import { sumKnown } from "../../accounting/money.ts";
import { capped, INTERRUPTED, OUT_OF_BUDGET, type RunEnding } from "./endings.ts";
import type { Supervisor } from "./supervisor.ts";

/** What a run has spent, held against its own budget and the campaign's. */
export class RunSpend {
  #finishedTurns = 0;
  #currentTurn = 0;
  #po = 0;

  constructor(
    private runBudgetUsd: number | null,
    private supervisor: Pick<Supervisor, "signal" | "isOverBudget">,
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

  /** What is left of the run's budget, which is the worker's alone. Null if it has none. */
  dollarsLeft(): number | null {
    if (this.runBudgetUsd === null) return null;
    return this.runBudgetUsd - this.#finishedTurns - this.#currentTurn;
  }

  /** Why no more may be spent; null if more may. */
  reasonToStop(): RunEnding | null {
    if (this.supervisor.signal.aborted) return INTERRUPTED;
    if ((this.dollarsLeft() ?? Infinity) <= 0) return capped("run_budget");
    return this.supervisor.isOverBudget() ? OUT_OF_BUDGET : null;
  }
}
