import { distinct } from "../system/collections.ts";
import type { Forecast, Prospect } from "../analysis/forecast/forecast.ts";
import type { CellPrice } from "../analysis/forecast/price.ts";
import { listed, percent, plural, points, times } from "../system/wording.ts";
import { MOST_RUNS, TARGET_POWER } from "../stats/sample_size.ts";
import { columns, dollars } from "../system/text.ts";
import { money, show, time } from "./figures.ts";

function indented(rows: string[][]): string[] {
  return columns(rows).split("\n").map((line) => `  ${line}`);
}

function sourceOf({ source, earlier_runs }: CellPrice): string {
  if (source === null) return "no earlier run";
  if (source === "guess") return "--usd-per-run";
  const runs = plural(earlier_runs, "earlier run");
  return source === "other tasks" ? `${runs} of other tasks` : runs;
}

function priceRow(cell: CellPrice): string[] {
  const { task, config, reps, to_run, usd, wall_s } = cell;
  return [task, config, `${reps}`, `${to_run}`, money(usd), time(wall_s), sourceOf(cell)];
}

function priceSentence({ price, jobs }: Forecast): string {
  if (price.usd === null) {
    const unpriced = price.cells.filter((cell) => cell.to_run > 0 && cell.usd === null);
    const arms = listed(distinct(unpriced.map(({ config }) => config)));
    return `The price is unknown: make one run of ${arms} first (--tag smoke will do), ` +
      "or give --usd-per-run.";
  }
  const cost = `About ${dollars(price.usd)} with the PO`;
  if (price.wall_s === null) return `${cost}; the duration is unknown.`;
  return `${cost}, and ${time(price.wall_s)} on ${plural(jobs, "lane")}.`;
}

function priceLines(forecast: Forecast): string[] {
  const { price, runs } = forecast;
  const counts = `${plural(runs, "run")}, ${price.to_run} still to make.`;
  const head = ["task", "config", "reps", "to make", "$/run", "time/run", "from"];
  return [
    price.to_run > 0 ? `${counts} ${priceSentence(forecast)}` : counts,
    ...indented([head, ...price.cells.map(priceRow)]),
  ];
}

function chance(power: number): string {
  return power > 0.999 ? ">99.9%" : `${(power * 100).toFixed(1)}%`;
}

function pText(p: number): string {
  return p < 0.0001 ? "<0.0001" : `${Number(p.toPrecision(3))}`;
}

function prospectRow(prospect: Prospect): string[] {
  return [
    prospect.config,
    `${prospect.sizes.length}`,
    pText(prospect.smallest_p),
    pText(prospect.smallest_p_adjusted),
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
  const lines = [
    `Against ${baseline}, if it passes ${percent(rates.baseline)} of runs ` +
    `and the other config ${percent(rates.candidate)}:`,
    ...indented([head, ...comparisons.map(prospectRow)]),
    "Power is the chance of a verdict on quality. The reps needed on each task, " +
    `the gain and the ratio are those for a power of ${percent(TARGET_POWER)}.`,
  ];
  if (comparisons.length > 1) {
    lines.push(
      `With ${comparisons.length} candidates, each is reckoned at the strictest level ` +
        "that Holm's correction can set.",
    );
  }
  const source = cost_spread.assumed ? "which is a guess" : "as it did in the earlier runs";
  lines.push(`Cost is taken to vary by ${percent(cost_spread.value)} from run to run, ${source}.`);
  return lines;
}

function lookLine({ config, power, runs, with_looks }: Prospect): string {
  const early = with_looks!;
  const saving = percent(1 - early.runs / runs);
  return `  ${config}: ${early.runs.toFixed(1)} of ${runs} runs on average, saving ${saving}. ` +
    `Power goes from ${chance(power)} to ${chance(early.power)}.`;
}

function lookLines({ looks, comparisons }: Forecast): string[] {
  if (looks.length === 0 || comparisons.length === 0) return [];
  return [`With looks at ${looks.join(", ")} reps:`, ...comparisons.map(lookLine)];
}

function budgetLines({ budget, price, comparisons }: Forecast): string[] {
  if (!budget) return [];
  const { usd, spent, runs, reps } = budget;
  const spentPart = spent > 0 ? `, of which ${dollars(spent)} is spent,` : "";
  const subject = `A budget of ${dollars(usd)}${spentPart}`;
  if (runs === null) return [`${subject} buys an unknown number of runs, until they have a price.`];
  const buys = `${subject} buys ${runs} of the ${plural(price.to_run, "run")} still to make.`;
  if (reps === null) return [buys];
  const powers = comparisons.map(({ config, power_at_budget }) =>
    `${show(power_at_budget, chance)} for ${config}`
  );
  const power = powers.length > 0 ? `, for a power of ${powers.join(", ")}` : "";
  return [buys, `In all it is worth ${plural(reps, "rep")} of every config and task here${power}.`];
}

export function forecastText(forecast: Forecast): string {
  const paragraphs = [
    priceLines(forecast),
    powerLines(forecast),
    lookLines(forecast),
    budgetLines(forecast),
    forecast.warnings.map((warning) => `Warning: ${warning}`),
  ];
  return paragraphs.map((lines) => lines.join("\n")).filter(Boolean).join("\n\n");
}
