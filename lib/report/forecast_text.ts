import { distinct } from "../analysis/collections.ts";
import type { BudgetForecast, Forecast, Prospect } from "../analysis/forecast/forecast.ts";
import type { CellPrice } from "../analysis/forecast/price.ts";
import { listed, percent, plural, points, times } from "../analysis/wording.ts";
import { MOST_RUNS, TARGET_POWER } from "../stats/sample_size.ts";
import { columns, dollars } from "../system/text.ts";
import { money, show, time } from "./figures.ts";

function indented(rows: string[][]): string[] {
  return columns(rows).split("\n").map((line) => `  ${line}`);
}

function sourceOf({ source, earlier_runs }: CellPrice): string {
  if (source === null || source === "guess") {
    return source === null ? "no earlier run" : "--usd-per-run";
  }
  return `${plural(earlier_runs, "earlier run")}${
    source === "other tasks" ? " of other tasks" : ""
  }`;
}

function priceLines({ price, runs, jobs }: Forecast): string[] {
  const rows = price.cells.map((
    c,
  ) => [c.task, c.config, `${c.reps}`, `${c.to_run}`, money(c.usd), time(c.wall_s), sourceOf(c)]);
  const unpriced = distinct(
    price.cells.filter((cell) => cell.to_run > 0 && cell.usd === null).map(({ config }) => config),
  );
  const cost = price.usd === null
    ? `The price is unknown: make one run of ${
      listed(unpriced)
    } first (--tag smoke will do), or give --usd-per-run.`
    : `About ${dollars(price.usd)} with the PO` +
      (price.wall_s === null
        ? "; the duration is unknown."
        : `, and ${time(price.wall_s)} on ${plural(jobs, "lane")}.`);
  return [
    `${plural(runs, "run")}, ${price.to_run} still to make.${price.to_run > 0 ? ` ${cost}` : ""}`,
    ...indented([["task", "config", "reps", "to make", "$/run", "time/run", "from"], ...rows]),
  ];
}

function chance(power: number): string {
  return power > 0.999 ? ">99.9%" : `${(power * 100).toFixed(1)}%`;
}

function prospectRow(prospect: Prospect): string[] {
  const p = (value: number): string =>
    value < 0.0001 ? "<0.0001" : `${Number(value.toPrecision(3))}`;
  return [
    prospect.config,
    `${prospect.sizes.length}`,
    p(prospect.smallest_p),
    p(prospect.smallest_p_adjusted),
    chance(prospect.power),
    `${prospect.reps_needed ?? `over ${Math.ceil(MOST_RUNS / prospect.sizes.length)}`}`,
    prospect.detectable_gain === null ? "none" : `${points(prospect.detectable_gain)} points`,
    prospect.detectable_cost_ratio === null ? "none" : times(prospect.detectable_cost_ratio),
  ];
}

function powerLines({ comparisons, baseline, rates, cost_spread }: Forecast): string[] {
  if (comparisons.length === 0) return [];
  const head = [
    "config",
    "tasks",
    "smallest p",
    "corrected",
    "power",
    "reps needed",
    "detectable gain",
    "cost ratio",
  ];
  return [
    `Against ${baseline}, if it passes ${percent(rates.baseline)} of runs and the other config ${
      percent(rates.candidate)
    }:`,
    ...indented([head, ...comparisons.map(prospectRow)]),
    `Power is the chance of a verdict on quality. The reps needed on each task, the gain and the ratio are those ` +
    `for a power of ${percent(TARGET_POWER)}.`,
    ...comparisons.length > 1
      ? [
        `With ${comparisons.length} candidates, each is reckoned at the strictest level that Holm's correction can set.`,
      ]
      : [],
    `Cost is taken to vary by ${percent(cost_spread.value)} from run to run, ` +
    `${cost_spread.assumed ? "which is a guess" : "as it did in the earlier runs"}.`,
  ];
}

function lookLines({ looks, comparisons }: Forecast): string[] {
  if (looks.length === 0 || comparisons.length === 0) return [];
  return [
    `With looks at ${looks.join(", ")} reps:`,
    ...comparisons.map(({ config, power, runs, with_looks: early }) =>
      `  ${config}: ${early!.runs.toFixed(1)} of ${runs} runs on average, saving ${
        percent(1 - early!.runs / runs)
      }. ` +
      `Power goes from ${chance(power)} to ${chance(early!.power)}.`
    ),
  ];
}

function budgetLines(
  { usd, spent, runs, reps }: BudgetForecast,
  { price, comparisons }: Forecast,
): string[] {
  const budget = `A budget of ${dollars(usd)}${
    spent > 0 ? `, of which ${dollars(spent)} is spent,` : ""
  }`;
  if (runs === null) return [`${budget} buys an unknown number of runs, until they have a price.`];
  const powers = comparisons.map(({ config, power_at_budget }) =>
    `${show(power_at_budget, chance)} for ${config}`
  );
  return [
    `${budget} buys ${runs} of the ${plural(price.to_run, "run")} still to make.`,
    ...reps === null ? [] : [
      `In all it is worth ${plural(reps, "rep")} of every config and task here` +
      (powers.length > 0 ? `, for a power of ${powers.join(", ")}.` : "."),
    ],
  ];
}

export function forecastText(forecast: Forecast): string {
  return [
    priceLines(forecast),
    powerLines(forecast),
    lookLines(forecast),
    forecast.budget ? budgetLines(forecast.budget, forecast) : [],
    forecast.warnings.map((warning) => `Warning: ${warning}`),
  ].filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}
