import { groupBy } from "../../analysis/collections.ts";
import { cellKey, type Run } from "../../analysis/dataset/dataset.ts";
import type { Analysis } from "../../analysis/results.ts";
import { plural } from "../../analysis/wording.ts";
import { GRID_NOTE, howEarned, requirementGrids } from "../outcome_tables.ts";
import { money, nameOf, NONE, show, time } from "../table.ts";
import { type Content, folded, grid, markup, note } from "./markup.ts";

type Anchors = ReadonlyMap<Run, string>;

/** Longer lists are folded, cell by cell. */
const MOST_OPEN_RUNS = 60;
/** Ten thousand rows take a browser a second, even folded. */
const MOST_LISTED_RUNS = 1500;

/** A run that is not in this file is linked in its folder, beside it. */
function linksOf(
  run: Run,
  anchors: Anchors,
): { conversation: string; diff: string; tests: string } | null {
  const anchor = anchors.get(run);
  if (anchor) {
    return { conversation: `#${anchor}`, diff: `#${anchor}-diff`, tests: `#${anchor}-tests` };
  }
  if (run.stored === null) return null;
  const folder = `runs/${encodeURIComponent(run.id)}`;
  const last = run.stored.meta.milestones > 1 ? `${folder}/m${run.stored.meta.milestones}` : folder;
  return {
    conversation: `${folder}/turns.jsonl`,
    diff: `${last}/post.diff`,
    tests: `${last}/hidden.txt`,
  };
}

function link(target: string | undefined, text: Content): Content {
  return target ? markup`<a href="${target}">${text}</a>` : text;
}

export function runList({ results, runs }: Analysis, anchors: Anchors): Content {
  const hasFolders = runs.some((run) => run.stored);
  const list = (some: readonly Run[]): Content =>
    grid(
      ["run", ...hasFolders ? ["read"] : ["task, config"], "result", "$", "time", "turns"],
      some.map((run) => {
        const links = linksOf(run, anchors);
        const hidden = run.stored?.score.hidden;
        return [
          link(links?.conversation, run.id),
          links
            ? [link(links.diff, "diff"), " ", link(links.tests, "tests")]
            : `${run.task}, ${run.config}`,
          `${run.passed ? "passed" : "failed"}${hidden ? ` ${hidden.passed}/${hidden.total}` : ""}`,
          (run.usd_is_lower_bound ? "≥" : "") + money(run[results.cost_basis]),
          time(run.wall_s),
          show(run.turns, String),
        ];
      }),
      3,
    );
  const extent = anchors.size === runs.length
    ? "A run's name opens its conversation."
    : `This file holds the conversation, diff and test output of ${anchors.size} of the ${runs.length} runs. ` +
      "The others are in runs/, beside it.";
  const cells = [...groupBy(runs, cellKey).values()];
  const share = runs.length <= MOST_LISTED_RUNS ? Infinity : MOST_LISTED_RUNS / cells.length;
  const foldedCell = (cell: readonly Run[]): Content => {
    const listed = cell.filter((run, i) => i < share || anchors.has(run));
    const rest = listed.length < cell.length &&
      note(`runs.csv lists the other ${cell.length - listed.length}.`);
    return folded(`${cell[0].task}, ${cell[0].config}: ${plural(cell.length, "run")}`, [
      list(listed),
      rest,
    ]);
  };
  return [
    note(
      hasFolders
        ? extent
        : "These runs came from a table, which holds no conversations, diffs or test output.",
    ),
    runs.length <= MOST_OPEN_RUNS ? list(runs) : cells.map(foldedCell),
  ];
}

/** Each count links to the test output of a run that missed the requirement, or else of one that met it. */
export function requirementSection({ results, runs }: Analysis, anchors: Anchors): Content {
  const shown = groupBy(runs.filter((run) => anchors.has(run)), cellKey);
  const grids = requirementGrids(results.cells).map(({ task, cells, rows }) => {
    const body = rows.map(({ id, title, rates }) => [
      markup`<b>${id}</b> ${title}`,
      ...rates.map((rate, i) => {
        if (!rate) return NONE;
        const isClean = rate.passes === rate.n;
        const example = shown.get(cellKey(cells[i]))?.find((run) =>
          run.stored!.score.hidden?.requirements[id] === isClean
        );
        const tone = isClean ? "good" : rate.passes === 0 ? "bad" : "mixed";
        const counts = markup`<span class="tag ${tone}">${rate.passes}/${rate.n}</span>`;
        return [
          link(example && linksOf(example, anchors)?.tests, counts),
          markup`<small>${howEarned(rate)}</small>`,
        ];
      }),
    ]);
    return markup`<h3>${task}</h3>${grid(["requirement", ...cells.map(nameOf)], body, 1)}`;
  });
  return grids.length > 0 && [note(GRID_NOTE), grids];
}
