import { count, groupBy, least, most } from "../../analysis/collections.ts";
import { type Run, tally } from "../../analysis/dataset/dataset.ts";
import type { Analysis } from "../../analysis/results.ts";
import { percent, plural } from "../../analysis/wording.ts";
import { geometricMean } from "../../stats/log_ratio.ts";
import { rateOverTasks } from "../../stats/pass_rate.ts";
import { mean } from "../../stats/summary.ts";
import { money, nameOf } from "../table.ts";
import { oneLine } from "../terminal.ts";
import { type Content, markup, note } from "./markup.ts";
import { colourOf, logTicks, type Plotter } from "./plot.ts";

/** With more tasks than this, one chart shows them all. */
const MOST_PANELS = 12;
/** Single runs sit in two strips, above and below the scale of rates. */
const STRIP = { passed: 1.17, failed: -0.17, height: 0.16 };

interface Drawing extends Analysis {
  plotter: Plotter;
  anchors: ReadonlyMap<Run, string>;
}

function panel(
  title: string,
  runs: readonly Run[],
  { results, plotter: { Plot, draw }, anchors }: Drawing,
): Content {
  const costOf = (run: Run): number => run[results.cost_basis] ?? 0;
  const priced = runs.filter((run) => costOf(run) > 0);
  if (priced.length === 0) return false;
  const order = results.configs.map(({ config }) => config);
  const colour = ({ config }: { config: string }): string => colourOf(order.indexOf(config));
  const [cheapest, dearest] = [least(priced.map(costOf)), most(priced.map(costOf))];
  const marks = [...groupBy(runs, (run) => run.config)].flatMap(([config, all]) => {
    const cells = [...groupBy(all, (run) => run.task).values()];
    const costs = cells.map((cell) => cell.map(costOf).filter((usd) => usd > 0)).filter((usds) =>
      usds.length > 0
    )
      .map(geometricMean);
    if (costs.length === 0) return [];
    const usd = Math.exp(mean(costs.map(({ centre }) => Math.log(centre))));
    const { low, high } = costs.length === 1 ? costs[0] : { low: null, high: null };
    return [{ config, ...rateOverTasks(cells.map(tally)), usd, from: low ?? usd, to: high ?? usd }];
  });
  // Two runs can give an interval of orders of magnitude. It runs off the edge, and leaves the dots their room.
  const domain: [number, number] = [
    Math.max(cheapest / 3, Math.min(cheapest / 1.3, ...marks.map(({ from }) => from / 1.1))),
    Math.min(dearest * 3, Math.max(dearest * 1.3, ...marks.map(({ to }) => to * 1.1))),
  ];
  const isCrowded = priced.length > 300;
  // Neighbours in cost take turns at three heights, so that none hides another. A crowd gets a lane a config.
  const ranks = new Map(
    priced.toSorted((a, b) => Number(a.passed) - Number(b.passed) || costOf(a) - costOf(b)).map((
      run,
      i,
    ) => [run, i]),
  );
  const strip = (run: Run): number => {
    const lane = isCrowded
      ? (order.indexOf(run.config) + 0.5) / order.length
      : (ranks.get(run)! % 3 + 0.5) / 3;
    return (run.passed ? STRIP.passed : STRIP.failed) + STRIP.height * (0.5 - lane);
  };
  const chart = draw("Pass rate against dollars a run", {
    height: 320,
    marginLeft: 56,
    marginBottom: 40,
    marginTop: 6,
    color: { type: "identity" },
    x: {
      type: "log",
      domain,
      ticks: logTicks(domain),
      tickFormat: (usd) => `$${usd < 10 && usd >= 0.1 ? usd.toFixed(2) : usd}`,
      grid: true,
      label: "dollars a run (log scale)",
      labelAnchor: "center",
      labelArrow: "none",
    },
    y: {
      domain: [-0.27, 1.27],
      label: null,
      ticks: [STRIP.failed, 0, 0.25, 0.5, 0.75, 1, STRIP.passed],
      tickFormat: (y) => y > 1 ? "passed" : y < 0 ? "failed" : percent(y),
      tickSize: 0,
    },
    marks: [
      Plot.rect([STRIP.passed, STRIP.failed], {
        y1: (y) => y - 0.1,
        y2: (y) => y + 0.1,
        fill: "currentColor",
        fillOpacity: 0.05,
      }),
      Plot.gridY([0, 0.25, 0.5, 0.75, 1]),
      Plot.ruleX(marks, { x: "usd", y1: "low", y2: "high", stroke: colour, strokeWidth: 1.5 }),
      Plot.ruleY(marks, {
        y: "rate",
        x1: ({ from }) => Math.max(from, domain[0]),
        x2: ({ to }) => Math.min(to, domain[1]),
        stroke: colour,
        strokeWidth: 1.5,
      }),
      Plot.dot(marks, {
        x: "usd",
        y: "rate",
        fill: colour,
        symbol: "square",
        r: 6,
        title: ({ config }) => oneLine(config),
      }),
      Plot.dot(priced, {
        x: costOf,
        y: strip,
        fill: colour,
        r: isCrowded ? 2 : 4,
        fillOpacity: isCrowded ? 0.4 : 0.85,
        href: (run) => anchors.has(run) ? `#${anchors.get(run)}` : null,
        title: isCrowded ? undefined : (run) => `${oneLine(run.id)}: ${money(costOf(run))}`,
      }),
    ],
  });
  return markup`<figure><figcaption>${title}</figcaption>${chart}</figure>`;
}

export function costQualityCharts(drawing: Drawing): Content {
  const { results, runs } = drawing;
  const tasks = [...groupBy(runs, (run) => run.task)];
  const panels: [string, Run[]][] = tasks.length > MOST_PANELS
    ? [[`All ${tasks.length} tasks`, runs]]
    : tasks;
  const undrawn = count(runs, (run) => !run[results.cost_basis]);
  const legend = results.configs.map((config, i) =>
    markup`<span><i style="background:${colourOf(i)}"></i>${nameOf(config)}</span>`
  );
  return [
    note(
      "Each dot is a run. Each square is a config's pass rate and typical cost (the geometric mean), with 95% intervals." +
        (undrawn > 0 ? ` Not drawn, for want of a cost above $0: ${plural(undrawn, "run")}.` : ""),
    ),
    markup`<p class="legend">${legend}</p>`,
    markup`<div class="charts">${panels.map(([title, runs]) => panel(title, runs, drawing))}</div>`,
  ];
}
