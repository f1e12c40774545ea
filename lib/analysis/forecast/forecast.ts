import { ALPHA } from "../../stats/distributions.ts";
import type { Stratum } from "../../stats/exact_p.ts";
import { type Outlook, outlook } from "../../stats/power.ts";
import { detectableGain, detectableRatio, repsNeeded } from "../../stats/sample_size.ts";
import { known, sum, sumIfKnown } from "../../stats/summary.ts";
import type { Entry } from "../dataset/dataset.ts";
import { costSpread, pendingPrices, type Price, priceMatrix, type PriceOptions } from "./price.ts";
import { type BestCase, bestCases, lastLookShare, reachWarnings } from "./best_case.ts";

/** Of log cost, when no earlier runs show it: about a quarter either way. */
const ASSUMED_SPREAD = 0.25;

export interface Question extends PriceOptions {
  baseline: string;
  /** The true pass rates to reckon with. */
  rates: Stratum<number>;
  looks: readonly number[];
  budget?: { usd: number; spent: number };
}

/** What a matrix is likely to show of one candidate. A null says that no amount is enough. */
export interface Prospect extends BestCase {
  /** Of a single test at the end. */
  power: number;
  detectable_gain: number | null;
  detectable_cost_ratio: number | null;
  reps_needed: number | null;
  /** Of both sides, without looks. */
  runs: number;
  with_looks: Outlook | null;
  /** At the reps that the budget buys. */
  power_at_budget: number | null;
}

export interface BudgetForecast {
  usd: number;
  spent: number;
  /** How many of the runs still to make it covers; null if their price is unknown. */
  runs: number | null;
  /** The reps of every arm on every task that the whole budget is worth. */
  reps: number | null;
}

export interface Forecast {
  baseline: string;
  runs: number;
  jobs: number;
  price: Price;
  rates: Stratum<number>;
  /** The level that each comparison is planned at: Holm's strictest. */
  alpha: number;
  looks: readonly number[];
  cost_spread: { value: number; assumed: boolean };
  comparisons: Prospect[];
  budget: BudgetForecast | null;
  warnings: string[];
}

/** A budget that just covers a price must not miss it by floating-point noise. */
const ROUNDING = 1e-9;

/** How many of the runs, taken in order, the money pays for. */
function runsCovered(prices: readonly number[], usd: number): number {
  let left = usd + ROUNDING;
  for (const [covered, price] of prices.entries()) {
    left -= price;
    if (left < 0) return covered;
  }
  return prices.length;
}

function budgetForecast(
  entries: readonly Entry[],
  price: Price,
  { budget, done }: Question,
): BudgetForecast | null {
  if (budget === undefined) return null;
  const pending = known(pendingPrices(entries, price.cells, done).map((cell) => cell.usd));
  const usdPerRep = sumIfKnown(price.cells.map((cell) => cell.usd));
  return {
    ...budget,
    runs: price.usd === null ? null : runsCovered(pending, budget.usd - budget.spent),
    reps: usdPerRep ? Math.floor(budget.usd / usdPerRep + ROUNDING) : null,
  };
}

type Figures = Omit<Prospect, keyof BestCase>;

function figuresFor(sizes: BestCase["sizes"], forecast: Omit<Forecast, "comparisons">): Figures {
  const { alpha, rates, looks, budget, cost_spread } = forecast;
  const tasks = sizes.length;
  const powerAt = (reps: number): number =>
    outlook({ alpha, sizes: sizes.map(() => ({ candidate: reps, baseline: reps })) }, rates).power;
  return {
    power: outlook({ alpha, sizes }, rates).power,
    detectable_gain: detectableGain({ alpha, sizes, looks }, rates.baseline),
    detectable_cost_ratio: detectableRatio(
      { sizes, alpha: alpha * lastLookShare(looks) },
      cost_spread.value,
    ),
    reps_needed: repsNeeded(rates, { tasks, alpha }),
    runs: sum(sizes.map(({ candidate, baseline }) => candidate + baseline)),
    with_looks: looks.length > 0 ? outlook({ alpha, sizes, looks }, rates) : null,
    power_at_budget: budget === null || budget.reps === null ? null : powerAt(budget.reps),
  };
}

/** What a matrix would cost and could show, before anything is spent. */
export function forecastMatrix(entries: readonly Entry[], question: Question): Forecast {
  const { baseline, rates, looks, jobs } = question;
  const price = priceMatrix(entries, question);
  const paired = bestCases(entries, question).filter(({ sizes }) => sizes.length > 0);
  const spread = costSpread(question.earlier);
  const forecast = {
    baseline,
    runs: entries.length,
    jobs,
    price,
    rates,
    looks,
    alpha: ALPHA / Math.max(1, paired.length),
    cost_spread: { value: spread ?? ASSUMED_SPREAD, assumed: spread === null },
    budget: budgetForecast(entries, price, question),
    warnings: reachWarnings(entries, question),
  };
  // Power is slow to reckon, and candidates with the same reps have the same figures.
  const byShape = new Map<string, Figures>();
  const comparisons = paired.map((best) => {
    const shape = JSON.stringify(best.sizes);
    if (!byShape.has(shape)) byShape.set(shape, figuresFor(best.sizes, forecast));
    return { ...best, ...byShape.get(shape)! };
  });
  return { ...forecast, comparisons };
}
