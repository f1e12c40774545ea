import type { PlotOptions } from "@observablehq/plot";
import { type Run, tally } from "../../analysis/dataset/dataset.ts";
import type { Figures } from "../../analysis/summaries/cells.ts";
import { geometricMean } from "../../stats/log_ratio.ts";
import { rateOverTasks } from "../../stats/pass_rate.ts";
import { least, mean, most } from "../../stats/summary.ts";
import { count, distinct, groupBy } from "../../system/collections.ts";
import { percent, plural } from "../../system/wording.ts";
import { armColour, logTicks, shortened } from "./scales.ts";
import {
  type Block,
  type Chart,
  type Charts,
  onlyIn,
  type Section,
  type Table,
} from "../document.ts";
import { oneLine, wordsOf } from "../draw/text.ts";
import { armName, decimal, money, NONE, show, time, tokenCount } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { measuredTable } from "./tables.ts";

/** With more runs than this in a chart, the dots are small. */
const MOST_LARGE_DOTS = 60;
const MOST_NAMES = 4;
/** Single runs sit in two strips, above and below the scale of rates. */
const STRIP = { passed: 1.17, failed: -0.17, height: 0.16 };
const RATE_TICKS = [0, 0.25, 0.5, 0.75, 1];

type CostOf = (run: Run) => number;
type Range = [low: number, high: number];

/** An arm's pass rate and typical cost, each with its interval. */
interface Square {
  arm: string;
  rate: number;
  low: number;
  high: number;
  usd: number;
  usdLow: number;
  usdHigh: number;
}

/** Null if none of the arm's runs has a cost above 0. */
function squareOf(runs: readonly Run[], costOf: CostOf): Square | null {
  const cells = [...groupBy(runs, (run) => run.task).values()];
  const costs = cells
    .map((cell) => cell.map(costOf).filter((usd) => usd > 0))
    .filter((usds) => usds.length > 0)
    .map(geometricMean);
  if (costs.length === 0) return null;
  const usd = Math.exp(mean(costs.map(({ centre }) => Math.log(centre))));
  const interval = costs.length === 1 ? costs[0] : null;
  return {
    arm: runs[0].arm,
    ...rateOverTasks(cells.map(tally)),
    usd,
    usdLow: interval?.low ?? usd,
    usdHigh: interval?.high ?? usd,
  };
}

/** Two runs can give a huge interval. It runs off the edge, so that the dots keep their room. */
function costRange(costs: readonly number[], squares: readonly Square[]): Range {
  const cheapest = least(costs);
  const dearest = most(costs);
  const low = Math.min(cheapest / 1.3, ...squares.map(({ usdLow }) => usdLow / 1.1));
  const high = Math.max(dearest * 1.3, ...squares.map(({ usdHigh }) => usdHigh * 1.1));
  return [Math.max(cheapest / 3, low), Math.min(dearest * 3, high)];
}

/**
 * The height of each run's dot. Neighbours in cost take turns in three lanes, so that none hides
 * another. In a crowded chart each arm has a lane.
 */
function dotHeights(runs: readonly Run[], arms: string[], costOf: CostOf): Map<Run, number> {
  const ranked = runs.toSorted((a, b) =>
    Number(a.passed) - Number(b.passed) || costOf(a) - costOf(b)
  );
  return new Map(ranked.map((run, rank) => {
    const lane = runs.length > MOST_LARGE_DOTS
      ? (arms.indexOf(run.arm) + 0.5) / arms.length
      : (rank % 3 + 0.5) / 3;
    const middle = run.passed ? STRIP.passed : STRIP.failed;
    return [run, middle + STRIP.height * (0.5 - lane)];
  }));
}

function rateLabel(height: number): string {
  if (height > 1) return "passed";
  return height < 0 ? "failed" : percent(height);
}

function axes(costs: Range): PlotOptions {
  return {
    height: 320,
    marginLeft: 56,
    marginBottom: 40,
    marginTop: 6,
    color: { type: "identity" },
    x: {
      type: "log",
      domain: costs,
      ticks: logTicks(costs),
      tickFormat: (usd) => `$${usd < 10 && usd >= 0.1 ? usd.toFixed(2) : usd}`,
      grid: true,
      label: "dollars a run (log scale)",
      labelAnchor: "center",
      labelArrow: "none",
    },
    y: {
      domain: [-0.27, 1.27],
      label: null,
      ticks: [STRIP.failed, ...RATE_TICKS, STRIP.passed],
      tickFormat: rateLabel,
      tickSize: 0,
    },
  };
}

/** Null if no run has a cost above 0. */
function chartOf(caption: string, runs: Run[], { results, panels }: ReportInput): Chart | null {
  const costOf: CostOf = (run) => run[results.cost_basis] ?? 0;
  const priced = runs.filter((run) => costOf(run) > 0);
  if (priced.length === 0) return null;
  const arms = results.configs.map(({ config }) => config);
  const colour = ({ arm }: { arm: string }): string => armColour(arms.indexOf(arm));
  const runsByArm = [...groupBy(runs, (run) => run.arm).values()];
  const squares = runsByArm.flatMap((armRuns) => squareOf(armRuns, costOf) ?? []);
  const range = costRange(priced.map(costOf), squares);
  const heights = dotHeights(priced, arms, costOf);
  const isCrowded = priced.length > MOST_LARGE_DOTS;

  const plot: Chart["plot"] = (Plot) => ({
    ...axes(range),
    marks: [
      Plot.rect([STRIP.passed, STRIP.failed], {
        y1: (y) => y - 0.1,
        y2: (y) => y + 0.1,
        fill: "currentColor",
        fillOpacity: 0.05,
      }),
      Plot.gridY(RATE_TICKS),
      Plot.ruleX(squares, { x: "usd", y1: "low", y2: "high", stroke: colour, strokeWidth: 1.5 }),
      Plot.ruleY(squares, {
        y: "rate",
        x1: ({ usdLow }) => Math.max(usdLow, range[0]),
        x2: ({ usdHigh }) => Math.min(usdHigh, range[1]),
        stroke: colour,
        strokeWidth: 1.5,
      }),
      Plot.dot(squares, {
        x: "usd",
        y: "rate",
        fill: colour,
        symbol: "square",
        r: 6,
        title: ({ arm }) => oneLine(arm),
      }),
      Plot.text(squares, {
        x: "usd",
        y: "rate",
        fill: colour,
        dx: 10,
        dy: 10,
        textAnchor: "start",
        fontWeight: 700,
        // More names would cover one another. The legend has them all.
        text: ({ arm }) => squares.length > MOST_NAMES ? "" : shortened(arm, 20),
      }),
      Plot.dot(priced, {
        x: costOf,
        y: (run) => heights.get(run),
        fill: colour,
        r: isCrowded ? 2.5 : 4,
        fillOpacity: isCrowded ? 0.5 : 0.85,
        href: (run) => panels.has(run) ? `#${panels.get(run)!.id}` : null,
        title: (run) => panels.has(run) ? `${oneLine(run.id)}: ${money(costOf(run))}` : null,
      }),
    ],
  });
  return { caption, description: "Pass rate against dollars a run", plot };
}

function costQualityCharts(input: ReportInput): Charts {
  const { results, runs } = input;
  const tasks = distinct(runs.map((run) => run.task));
  const chart = chartOf(tasks.length === 1 ? tasks[0] : `All ${tasks.length} tasks`, runs, input);
  const sentences = [
    "Each dot is a run.",
    "Each square is a config's pass rate and typical cost (the geometric mean), " +
    "with 95% intervals.",
  ];
  const undrawn = count(runs, (run) => !run[results.cost_basis]);
  if (undrawn > 0) {
    sentences.push(`Not drawn, for want of a cost above $0: ${plural(undrawn, "run")}.`);
  }
  return {
    kind: "charts",
    note: sentences.join(" "),
    legend: results.configs.map((arm, i) => ({ name: armName(arm), colour: armColour(i) })),
    charts: chart ? [chart] : [],
  };
}

const MOST_ARMS_BESIDE_CHART = 3;

type Column = [head: string, text: (figures: Figures) => string];

function passRate({ pass_rate, low, high }: Figures): string {
  return `${percent(pass_rate)} (${percent(low)}–${percent(high)})`;
}

function spend(usd: number | null, { usd_is_lower_bound }: Figures): string {
  return usd_is_lower_bound && usd !== null ? `≥${money(usd)}` : money(usd);
}

function figureColumns(k: number): Column[] {
  const reliability: Column[] = [
    [`pass@${k}`, ({ pass_at_k }) => show(pass_at_k, percent)],
    [`pass^${k}`, ({ pass_all_k }) => show(pass_all_k, percent)],
  ];
  return [
    ["passed", ({ passes, n }) => `${passes}/${n}`],
    ["rate (95%)", passRate],
    ...k > 1 ? reliability : [],
    ["$/run", (figures) => spend(figures.usd, figures)],
    ["$/success", (figures) => spend(figures.usd_per_success, figures)],
    ["PO $", ({ usd_po }) => money(usd_po)],
    ["tokens", ({ tokens }) => tokenCount(tokens)],
    ["time", ({ wall_s }) => time(wall_s)],
    ["turns", ({ turns }) => show(turns, (mean) => mean.toFixed(1))],
    ["capped", ({ capped }) => capped === 0 ? NONE : `${capped}`],
    ["denials", ({ denials }) => denials ? decimal(denials) : NONE],
  ];
}

function figureNote(k: number): string {
  const means = "Figures are those of the mean run, each task counting equally. " +
    "$/success is the spend of all runs over the passes.";
  if (k <= 1) return means;
  return `${means} pass@${k} is the chance that one of ${k} runs passes, ` +
    `and pass^${k} that all do.`;
}

function figuresTable<F extends Figures>(
  rows: readonly F[],
  { k, head, namesOf }: { k: number; head: string[]; namesOf: (row: F) => string[] },
): Table {
  const columns = figureColumns(k);
  const [table] = measuredTable({
    note: figureNote(k),
    head: [...head, ...columns.map(([name]) => name)],
    textColumns: head.length,
    rows: rows.map((row) => [...namesOf(row), ...columns.map(([, text]) => text(row))]),
  });
  return table;
}

/** A column for each row, which fits beside the chart and on a phone. */
function transposed(table: Table): Table {
  const [head, ...rows] = table.head.map((name, i) => [name, ...table.rows.map((row) => row[i])]);
  return { ...table, head: head.map(wordsOf), textColumns: 1, rows };
}

export function costQualitySection(input: ReportInput): Section | null {
  if (input.runs.length === 0) return null;
  const { cells, configs: arms, k } = input.results;
  const chart = costQualityCharts(input);
  const byArm = figuresTable(arms, {
    k,
    head: ["config", "tasks"],
    namesOf: (arm) => [armName(arm), `${arm.tasks.length}`],
  });
  const blocks: Block[] = [];
  if (arms.length > MOST_ARMS_BESIDE_CHART) blocks.push(chart, byArm);
  else {
    blocks.push(
      { kind: "columns", formats: ["html"], left: [chart], right: [transposed(byArm)] },
      ...onlyIn(["markdown", "terminal"], [byArm]),
    );
  }
  // With one task for each arm, a table by task would say the same again.
  if (cells.length > arms.length) {
    const byCell = figuresTable(cells, {
      k,
      head: ["task", "config"],
      namesOf: (cell) => [cell.task, armName(cell)],
    });
    blocks.push({ kind: "folded", summary: "By task and config", blocks: [byCell] });
  }
  return { kind: "section", id: "cost-quality", title: "Cost against quality", blocks };
}
