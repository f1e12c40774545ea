import { countedPairs } from "../analysis/sequential/reader.ts";
import { amplePairs, chances, fewestPairs } from "../analysis/sequential/rule.ts";
import type { OpenDecision } from "../campaign/decide/decide.ts";
import type { BudgetForecast } from "../campaign/decide/forecast.ts";
import { baselinePasses, type Pilot, type Remainder } from "../campaign/decide/pilot.ts";
import { bettingInterval } from "../stats/betting.ts";
import type { Interval } from "../stats/distributions.ts";
import { runningRatioInterval } from "../stats/running_ratio.ts";
import { armsToRun, type Terms } from "../store/decisions.ts";
import { columns, dollars, duration } from "../system/text.ts";
import { listed, plural, points, times } from "../system/wording.ts";

/** Cells on each side of zero, of ten points each. */
const HALF_BAR = 10;

/** The interval on a scale from −100 to +100 points, such as `·······━━━╋━━━━······`. */
function bar({ low, high }: Interval): string {
  return Array.from({ length: 2 * HALF_BAR + 1 }, (_, cell) => {
    const step = cell - HALF_BAR;
    if (step === 0) return low <= 0 && high >= 0 ? "╋" : "│";
    return step >= Math.round(low * HALF_BAR) && step <= Math.round(high * HALF_BAR) ? "━" : "·";
  }).join("");
}

/** A line for each candidate, with its intervals as they stand. */
export function standingLines({ pairs: { standings }, terms }: OpenDecision): string {
  return columns(standings.map((standing) => {
    const quality = bettingInterval(standing);
    const cost = runningRatioInterval(standing.costs.logRatios, chances(terms));
    const { billRatio } = standing.costs;
    return [
      standing.candidate,
      plural(countedPairs(standing), "pair"),
      bar(quality),
      `${points(quality.low)} to ${points(quality.high)} points`,
      billRatio === null ? "" : `bill ${times(billRatio)}`,
      cost ? `typical run ${times(cost.low)} to ${times(cost.high)}` : "",
      standing.verdict === "inconclusive" ? "" : standing.verdict,
    ];
  }));
}

function shortfall(pairs: number, ample: number): string[] {
  if (pairs >= ample) return [];
  const fittingGap = Math.ceil(200 / Math.sqrt(pairs));
  const widen = fittingGap < 100 ? `, or widen --gap to ${fittingGap}%` : "";
  const warning = "warning: only a large difference is likely to be decided. " +
    `Raise --budget${widen}.`;
  if (pairs >= ample / 2) return [warning];
  return [
    warning,
    "With so few pairs, a fixed matrix shows more for the money: see `flowbench plan`.",
  ];
}

export function forecastLines(forecast: BudgetForecast, terms: Terms): string[] {
  const { usd_spent, usd_left, usd_per_pair, pairs_affordable, pairs_ample } = forecast;
  const gap = Number((terms.gap * 100).toFixed(1));
  const need = `A gap of ${gap} points is mostly decided within ${pairs_ample} pairs.`;
  const money = usd_spent > 0
    ? `This campaign has spent ${dollars(usd_spent)} of the budget. The other ${dollars(usd_left)}`
    : `The budget of ${dollars(usd_left)}`;
  const arms = armsToRun(terms).length;
  if (pairs_affordable === null) {
    const limit = dollars(usd_left / (pairs_ample * arms));
    return [
      need,
      `${money} buys that many if a run costs at most ${limit}. ` +
      "Not every config has a priced run here yet; --usd-per-run gives a guess.",
    ];
  }
  const price = dollars(usd_per_pair! / arms);
  return [
    need,
    `${money} reaches to about ${plural(pairs_affordable, "pair")}, at ${price} a run.`,
    ...shortfall(pairs_affordable, pairs_ample),
  ];
}

function storedRunsLines({ since, gap }: Terms): string[] {
  if (since === undefined) return [];
  const { length } = since.runs;
  const stored = `The baseline is ${
    plural(length, "stored run")
  }, so there are that many pairs at most.`;
  if (length >= amplePairs(gap) / 2) return [stored];
  const doubt = length < fewestPairs(gap)
    ? `those can show harm, but \`no-worse\` takes ${fewestPairs(gap)} pairs or more`
    : "those may well be too few to settle it";
  return [stored, `warning: ${doubt}. Widen --gap, or name a later decision.`];
}

export function outlookText({ terms, forecast }: OpenDecision): string {
  const question =
    `Is ${listed(terms.candidates)} ${terms.goal.replace("-", " ")} than ${terms.baseline}, ` +
    `on ${plural(terms.tasks.length, "task")}?`;
  return [question, ...storedRunsLines(terms), ...forecastLines(forecast, terms)].join("\n");
}

export function repeatText({ id, registered_at }: Terms): string {
  return `Decision ${id}, begun on ${
    registered_at.slice(0, 10)
  }, is finished, and is only printed ` +
    "again. For a new one, give --again.";
}

function remainderText({ pairs, usd, hours }: Remainder): string {
  const time = hours === null ? "" : ` and ${duration(hours * 3600)}`;
  return `${plural(pairs, "more pair")}${usd === null ? "" : `, ${dollars(usd)}`}${time}`;
}

function pilotLines({ likely, at_most, lanes }: Pilot, rehearsal: boolean): string[] {
  return [
    `A verdict would take about ${remainderText(likely)}, on ${plural(lanes, "lane")} with ` +
    `scoring included. In nine cases of ten it takes at most ${remainderText(at_most)}.`,
    ...at_most.budget_usd === null
      ? []
      : [`To go on, run this again with --budget ${at_most.budget_usd}. It stops at the verdict.`],
    ...rehearsal ? ["These dollars and hours are the scripted model's."] : [],
  ];
}

const FEWEST_RUNS_FOR_ROOM = 3;

function roomLines({ terms, pairs }: OpenDecision, isPilot: boolean): string[] {
  const { baseline, goal, gap } = terms;
  const { passes, n } = baselinePasses(pairs.standings);
  if (n < FEWEST_RUNS_FOR_ROOM) {
    return isPilot ? [`${baseline} has too few runs to show how much room the tasks leave.`] : [];
  }
  const room = 1 - passes / n;
  const found = `${baseline} passed ${passes} of ${plural(n, "run")}, ` +
    `so these tasks leave room for a gain of ${Math.round(room * 100)} points.`;
  const isWon = pairs.standings.some(({ verdict }) => verdict === "better");
  if (goal !== "better" || room >= gap || isWon) return isPilot ? [found] : [];
  return [
    `${found} If that rate holds, \`better\` cannot be shown. Ask whether it is safe or cheaper, with ` +
    "--again and --goal no-worse or --goal cheaper. Or make harder tasks with `mine --features`.",
  ];
}

/** A change that gains nothing may still be one that the user wants to make. */
function otherGoalLines({ pairs }: OpenDecision): string[] {
  return pairs.standings.some(({ verdict }) => verdict === "no-gain" || verdict === "no-saving")
    ? ["To ask only whether the change is safe, give --again and --goal no-worse."]
    : [];
}

/** What to do next. `pilot` is given if the budget ended before the verdict. */
export function closingLines(decision: OpenDecision, pilot: Pilot | null): string[] {
  const room = roomLines(decision, pilot !== null);
  return [
    ...pilot ? pilotLines(pilot, decision.campaign.rehearsal) : [],
    ...room.length > 0 ? room : otherGoalLines(decision),
  ];
}
