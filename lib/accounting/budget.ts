// May this be paid for? Runs, probes and questions all ask here.

import { least, most } from "../stats/summary.ts";
import { groupBy } from "../system/collections.ts";
import { sumKnown } from "./money.ts";

/** Something that costs money. */
export interface Work {
  /** The groups of work that cost about the same as it, the narrowest first. */
  kinds: readonly string[];
  /** Its price, if that can be worked out beforehand. */
  estimateUsd?: number | null;
  /** It is stopped at this much. */
  capUsd?: number | null;
}

/** Work that has begun. */
export interface Expense extends Work {
  name: string;
  state: "at work" | "finished" | "cut short";
  /** What it is known to have cost. */
  usd: number;
  /** It cost more than that, by an amount that nobody reported. */
  isUnknown?: boolean;
  /** A guess at a small part of it that nobody reported. */
  allowanceUsd?: number;
  seconds?: number;
}

export interface BudgetTerms {
  /** Null for no limit. */
  limitUsd: number | null;
  /** What the user says that a run costs. It serves while no price is known. */
  guessUsd?: number;
  /** Spent on something else, which says nothing of the price of this work. */
  otherUsd?: number;
  /** Work that shows prices, and was paid for from another budget. */
  examples?: readonly Expense[];
}

/** Why work may not start: too little is left, or the work of this name cost an unknown amount. */
export type BudgetRefusal = { neededUsd: number; leftUsd: number } | { unknown: string };

interface Price {
  /** Of the dearest so far. */
  usd: number;
  cheapestUsd: number;
  /** Of the longest. */
  seconds: number;
}

const MARGIN = 1.2;
/** Like runs differ by this much in cost, and the first to end are the cheap ones. */
const SPREAD = 3;
/** With no price to go by, more would risk any amount. */
const MOST_CUT_SHORT_UNPRICED = 4;
/** Sums of dollars that differ by less than this are equal. */
const ROUNDING_USD = 1e-9;

/** Work that is unfinished sets no price, but raises one that it has passed. */
function priceFrom(expenses: readonly Expense[]): Price | null {
  const priced = expenses.filter(({ state, isUnknown }) => state === "finished" && !isUnknown);
  if (priced.length === 0) return null;
  return {
    usd: most(expenses.map(({ usd, allowanceUsd = 0 }) => usd + allowanceUsd)),
    cheapestUsd: least(priced.map(({ usd }) => usd)),
    seconds: most(priced.map(({ seconds = 0 }) => seconds)),
  };
}

/** A budget at one moment. */
export class Budget {
  /** What is known to be spent. */
  readonly spentUsd: number;
  #byKind: Map<string, Expense[]>;
  #prices = new Map<string | null, Price | null>();

  constructor(private expenses: readonly Expense[], private terms: BudgetTerms) {
    this.spentUsd = sumKnown([terms.otherUsd ?? 0, ...expenses.map(({ usd }) => usd)]);
    const memberships = [...expenses, ...terms.examples ?? []]
      .flatMap((expense) => expense.kinds.map((kind) => ({ kind, expense })));
    const groups = [...groupBy(memberships, ({ kind }) => kind)];
    this.#byKind = new Map(groups.map(([kind, all]) => [kind, all.map(({ expense }) => expense)]));
  }

  /** What unknown costs are counted as, on top of what is spent. */
  get assumedUsd(): number {
    return sumKnown(this.expenses.map((expense) => this.#assumedFor(expense)));
  }

  /** Whether the first of these may start. The others are those that it is useless without. */
  admit(works: readonly Work[]): "go" | "wait" | BudgetRefusal {
    const { limitUsd } = this.terms;
    if (limitUsd === null) return "go";
    const atWork = this.expenses.filter(({ state }) => state === "at work");
    const refusal = this.#lackOfPrice() ?? this.#lackOfMoney(works, limitUsd, atWork);
    // Work that ends may bring a price, and frees what it did not need.
    if (refusal) return atWork.length > 0 ? "wait" : refusal;
    return atWork.some((other) => this.#waitsForPrice(works[0], other)) ? "wait" : "go";
  }

  /**
   * Whether work that has begun must stop. That is only if prices have jumped so far that the
   * budget would be passed by more than the dearest work's cost, which itself may finish.
   */
  isOverrun(name: string): boolean {
    const { limitUsd } = this.terms;
    if (limitUsd === null || this.spentUsd <= limitUsd || this.expenses.length === 0) return false;
    const dearest = this.expenses.reduce((a, b) => b.usd > a.usd ? b : a);
    return dearest.name !== name && this.spentUsd - dearest.usd > limitUsd + ROUNDING_USD;
  }

  /** Null stands for all of this budget's work. */
  #priceOfKind(kind: string | null): Price | null {
    if (!this.#prices.has(kind)) {
      const alike = kind === null ? this.expenses : this.#byKind.get(kind) ?? [];
      this.#prices.set(kind, priceFrom(alike));
    }
    return this.#prices.get(kind) ?? null;
  }

  #price({ kinds }: Work): Price | null {
    const seen = [...kinds, null].map((kind) => this.#priceOfKind(kind)).find(Boolean);
    const { guessUsd } = this.terms;
    return seen ?? (guessUsd ? { usd: guessUsd, cheapestUsd: guessUsd, seconds: 0 } : null);
  }

  /** An unknown cost counts as the dearest like it, and as more if the work took longer. */
  #assumedFor(expense: Expense): number {
    const { isUnknown, allowanceUsd = 0, state, seconds = 0, usd } = expense;
    const price = isUnknown && this.#price(expense);
    if (!price) return allowanceUsd;
    const length = state === "finished" && price.seconds > 0 ? seconds / price.seconds : 1;
    return Math.max(allowanceUsd, price.usd * Math.max(1, length) - usd);
  }

  /** What to keep free for one piece of work. */
  #reserveFor(work: Work, spread = 1): number {
    const { usd = 0, cheapestUsd = 0 } = this.#price(work) ?? {};
    if (work.capUsd) return Math.max(work.capUsd, usd);
    return Math.max(MARGIN * usd, spread * cheapestUsd, work.estimateUsd ?? 0);
  }

  #lackOfPrice(): BudgetRefusal | null {
    const unpriced = this.expenses.filter((expense) => expense.isUnknown && !this.#price(expense));
    const isTolerable = unpriced.length < MOST_CUT_SHORT_UNPRICED &&
      unpriced.every(({ state }) => state === "cut short");
    return isTolerable ? null : { unknown: unpriced[0].name };
  }

  #lackOfMoney(
    works: readonly Work[],
    limitUsd: number,
    atWork: readonly Expense[],
  ): BudgetRefusal | null {
    // One dear run may pass the budget, but all that are at work together must not.
    const held = atWork.map((one) => Math.max(0, this.#reserveFor(one, SPREAD) - one.usd));
    const left = limitUsd - this.spentUsd - this.assumedUsd - sumKnown(held);
    const needed = sumKnown(works.map((work) => this.#reserveFor(work)));
    if (left > ROUNDING_USD && left + ROUNDING_USD >= needed) return null;
    return { neededUsd: needed, leftUsd: Math.max(0, left) };
  }

  /** The first work of a kind goes alone, and the very first goes before all others. */
  #waitsForPrice(work: Work, atWork: Expense): boolean {
    if (work.capUsd) return false;
    const kind = work.kinds.at(-1) ?? "";
    if (this.#byKind.get(kind)?.some(({ state }) => state === "finished")) return false;
    return atWork.kinds.includes(kind) || this.#price(work) === null;
  }
}
