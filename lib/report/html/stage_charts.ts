import type { Cell } from "../../analysis/summaries/cells.ts";
import { groupBy, most } from "../../analysis/collections.ts";
import type { Results } from "../../analysis/results.ts";
import type { StageMean } from "../../analysis/summaries/stage_means.ts";
import { money, nameOf, time } from "../table.ts";
import { STAGE_NOTE, stageName } from "../workflow_tables.ts";
import { type Content, markup, note } from "./markup.ts";
import { type Plotter, shortened } from "./plot.ts";

/** The tables below the charts hold every task. */
const MOST_TASKS = 12;
const ROW_HEIGHT = 19;
const LABEL_WIDTH = 224;
const WHO = { worker: "main thread", subagent: "subagents", po: "product owner" } as const;

const MEASURES = [
  { field: "usd", title: "dollars", format: money },
  { field: "wall_s", title: "minutes", format: time },
] as const;

function chart(
  cells: readonly Cell[],
  { field, title, format }: typeof MEASURES[number],
  plotter: Plotter,
): Content {
  const { Plot, draw } = plotter;
  const rows = cells.flatMap((cell) => [null, ...cell.stages].map((stage) => ({ cell, stage })))
    .map((row, y) => ({ ...row, y }));
  const headings = rows.filter(({ stage }) => stage === null);
  const bars = rows.flatMap(({ stage, y }) =>
    stage ? [{ stage, y, size: Math.max(0, stage[field] ?? 0) }] : []
  );
  const left = { y: "y", frameAnchor: "left", textAnchor: "start" } as const;
  const svg = draw(`Mean ${title} by stage`, {
    height: rows.length * ROW_HEIGHT + 4,
    marginLeft: LABEL_WIDTH,
    marginRight: 56,
    marginTop: 2,
    marginBottom: 2,
    color: { type: "identity" },
    x: { axis: null, domain: [0, most(bars.map(({ size }) => size)) || 1] },
    y: { axis: null, type: "band", domain: rows.map(({ y }) => y), padding: 0.22, round: false },
    marks: [
      Plot.text(headings, {
        ...left,
        dx: -LABEL_WIDTH,
        fontWeight: 700,
        text: ({ cell }) => `${shortened(nameOf(cell), 44)}: ${format(cell[field])}`,
      }),
      Plot.text(bars, {
        ...left,
        dx: 10 - LABEL_WIDTH,
        text: ({ stage }) => shortened(stageName(stage), 30),
      }),
      Plot.barX(bars, {
        x: "size",
        y: "y",
        fill: ({ stage }: { stage: StageMean }) => `var(--${stage.who})`,
      }),
      Plot.text(bars, {
        x: "size",
        y: "y",
        dx: 4,
        textAnchor: "start",
        text: ({ stage }) => format(stage[field]),
      }),
    ],
  });
  return markup`<figure><figcaption>${cells[0].task}: ${title}</figcaption>${svg}</figure>`;
}

export function stageCharts({ cells }: Results, plotter: Plotter): Content {
  const tasks = [
    ...groupBy(cells.filter((cell) => cell.stages.length > 0), (cell) => cell.task).values(),
  ];
  const legend = Object.entries(WHO).map(([who, name]) =>
    markup`<span><i style="background:var(--${who})"></i>${name}</span>`
  );
  const charts = tasks.slice(0, MOST_TASKS).map((task) =>
    MEASURES.map((measure) => chart(task, measure, plotter))
  );
  return [
    note(
      STAGE_NOTE +
        (tasks.length > MOST_TASKS
          ? ` The first ${MOST_TASKS} tasks are drawn; the tables hold all.`
          : ""),
    ),
    markup`<p class="legend">${legend}</p><div class="charts">${charts}</div>`,
  ];
}
