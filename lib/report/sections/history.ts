import type { PlotOptions } from "@observablehq/plot";
import type { HistoryEntry, HistorySide } from "../../analysis/history.ts";
import { DECISION_TONES } from "../../analysis/sequential/design.ts";
import { known, most } from "../../stats/summary.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { percent } from "../../system/wording.ts";
import {
  type Chart,
  type Charts,
  FILES,
  type Inline,
  type Table,
  type TopSection,
} from "../document.ts";
import { oneLine } from "../draw/text.ts";
import { money, NONE, show } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { armColour } from "./scales.ts";

const NOTE =
  "Each point is a config in one decision, over the runs behind that verdict. Tasks and " +
  "prices may change between decisions, so go by the verdicts, and not by the slope.";
const MOST_TICKS = 6;

type Naming = "names" | "titles";

function sideName(entry: HistoryEntry, side: "candidate" | "baseline", naming: Naming): string {
  if (naming === "titles") return entry[`${side}_runs`].title;
  return side === "candidate" ? entry.config : entry.baseline;
}

/** Such as `2.1.294 → 2.1.358`, or the one value if the sides agree. */
function changeText(before: string, after: string): string {
  return before === after ? after : `${before || NONE} → ${after || NONE}`;
}

export function historyTable(entries: readonly HistoryEntry[], naming: Naming): Table {
  const rows = entries.map((entry): Inline[] => {
    const sides = [entry.baseline_runs, entry.candidate_runs];
    const change = (text: (side: HistorySide) => string): string =>
      changeText(text(sides[0]), text(sides[1]));
    const baseline = entry.since === null
      ? sideName(entry, "baseline", naming)
      : `decision ${entry.since}`;
    const isVoid = DECISION_TONES[entry.verdict] === "good" && !entry.gate_passed;
    const verdict = isVoid ? `${entry.verdict}, but fails the gate` : entry.verdict;
    return [
      `${entry.id}`,
      entry.registered_at.slice(0, 10),
      `${sideName(entry, "candidate", naming)} against ${baseline}`,
      { kind: "tag", tone: isVoid ? "bad" : DECISION_TONES[entry.verdict], text: verdict },
      change(({ agent_versions }) => agent_versions.join(", ")),
      change(({ models }) => models.join(", ")),
      `${entry.pairs}`,
      change(({ pass_rate }) => show(pass_rate, percent)),
      change(({ usd }) => money(usd)),
    ];
  });
  const head = ["#", "date", "question", "verdict", "CLI", "model", "pairs", "passed", "$/run"];
  return { kind: "table", head, textColumns: 6, rows };
}

interface Point extends HistorySide {
  id: number;
  arm: string;
}

/** Stored runs that served as a baseline are drawn where they were made. */
function pointsOf(entries: readonly HistoryEntry[]): Point[] {
  const points = entries.flatMap(({ id, since, config, baseline, ...sides }) => [
    ...since === null ? [{ id, arm: baseline, ...sides.baseline_runs }] : [],
    { id, arm: config, ...sides.candidate_runs },
  ]);
  return [...groupBy(points, ({ id, arm }) => `${id} ${arm}`).values()].map(([first]) => first);
}

function historyCharts(entries: readonly HistoryEntry[]): Charts {
  const points = pointsOf(entries);
  const arms = distinct(points.map(({ arm }) => arm));
  const colour = ({ arm }: Pick<Point, "arm">): string => armColour(arms.indexOf(arm));
  const days = new Map(entries.map(({ id, registered_at }) => [id, registered_at.slice(0, 10)]));
  const ids = [...days.keys()];
  const stride = Math.ceil(ids.length / MOST_TICKS);

  const chart = (caption: string, field: "pass_rate" | "usd", y: PlotOptions["y"]): Chart => ({
    caption,
    description: `${caption}, decision by decision`,
    plot: (Plot) => ({
      height: 240,
      marginLeft: 56,
      marginBottom: 40,
      color: { type: "identity" },
      x: {
        type: "point",
        domain: ids,
        label: null,
        ticks: ids.filter((_, index) => (ids.length - 1 - index) % stride === 0),
        tickFormat: (id) => `#${id}\n${days.get(id)}`,
      },
      y: { grid: true, label: null, ticks: 5, ...y },
      marks: [
        Plot.line(points, { x: "id", y: field, z: "arm", stroke: colour }),
        // The first config's dots are the largest, so that equal values hide none.
        Plot.dot(points, {
          x: "id",
          y: field,
          fill: colour,
          r: ({ arm }) => arm === arms[0] ? 7 : 4,
          title: ({ title }) => oneLine(title),
        }),
      ],
      r: { type: "identity" },
    }),
  });
  const dearest = most([0, ...known(points.map(({ usd }) => usd))]);
  const dollarAxis = { domain: [0, dearest * 1.1], tickFormat: (usd: number) => money(usd) };
  return {
    kind: "charts",
    note: NOTE,
    legend: arms.map((arm) => (
      { name: points.findLast((point) => point.arm === arm)!.title, colour: colour({ arm }) }
    )),
    charts: [
      chart("Runs that pass", "pass_rate", { domain: [0, 1], tickFormat: percent }),
      ...dearest > 0 ? [chart("Cost of a run", "usd", dollarAxis)] : [],
    ],
  };
}

export function historySection({ results: { history } }: ReportInput): TopSection | null {
  if (distinct(history.map(({ id }) => id)).length < 2) return null;
  return {
    kind: "section",
    id: "history",
    title: "Over time",
    formats: FILES,
    blocks: [historyCharts(history), historyTable(history, "titles")],
  };
}
