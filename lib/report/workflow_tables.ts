import type { Cell } from "../analysis/summaries/cells.ts";
import type { Results } from "../analysis/results.ts";
import type { StageMean } from "../analysis/summaries/stage_means.ts";
import { percent } from "../analysis/wording.ts";
import { money, nameOf, show, type Table, time, tokenCount, trimmed } from "./table.ts";

export const STAGE_NOTE =
  "Means over all of a config's runs. A subagent's time runs beside its stage's. " +
  "The product owner is billed apart, and is in no config's cost.";

const VIEWS = { stages: "stage", commands: "command", phases: "phase" } as const;

export function stageName({ stage, who }: StageMean): string {
  return who === "subagent" && !stage.endsWith("[subagent]") ? `${stage} [subagent]` : stage;
}

/** Rows from each cell in turn, led by its task and config. */
function perCell(
  cells: readonly Cell[],
  table: Omit<Table, "rows">,
  rowsOf: (cell: Cell) => string[][],
): Table[] {
  return trimmed({
    ...table,
    head: ["task", "config", ...table.head],
    words: table.words + 2,
    rows: cells.flatMap((cell) => rowsOf(cell).map((row) => [cell.task, nameOf(cell), ...row])),
  });
}

export function stageTables({ cells }: Results, views: readonly (keyof typeof VIEWS)[]): Table[] {
  return views.flatMap((view, i) =>
    perCell(
      cells,
      {
        title: `By ${VIEWS[view]}`,
        note: i === 0 ? STAGE_NOTE : undefined,
        head: [VIEWS[view], "runs", "$", "tokens", "time"],
        words: 1,
      },
      (cell) =>
        cell[view].map((
          s,
        ) => [stageName(s), `${s.runs}`, money(s.usd), tokenCount(s.tokens), time(s.wall_s)]),
    )
  );
}

function happenings({ workflow, n }: Cell): string[][] {
  return [
    ...workflow.packs.map(({ pack, fired }) => [`${pack} fired`, fired]),
    ...workflow.early_coding.map(({ stage, runs }) => [`coded early, in ${stage}`, runs]),
    ...workflow.skipped_stages.map(({ stage, runs }) => [`skipped the stage ${stage}`, runs]),
    ...workflow.unresolved_skills.map((
      { skill, runs },
    ) => [`called ${skill}, which did not resolve`, runs]),
    ...workflow.po_fallbacks > 0
      ? [["a heuristic stood in for the PO", workflow.po_fallbacks]]
      : [],
  ].map(([what, runs]) => [`${what}`, `${runs}/${n}`]);
}

export function conformanceTables({ cells }: Results): Table[] {
  return perCell(
    cells,
    {
      title: "Conformance",
      note:
        "Whether each workflow did what it promises. The rate leaves out runs in which a rule was not observable.",
      head: ["rule", "rate", "held", "broken", "not observable"],
      words: 1,
    },
    (cell) =>
      cell.conformance.map((
        c,
      ) => [c.rule, show(c.rate, percent), `${c.held}`, `${c.broken}`, `${c.not_observable}`]),
  );
}

export function behaviourTables({ cells }: Results): Table[] {
  return [
    ...perCell(
      cells,
      {
        title: "Whose skills fired in each stage",
        head: ["stage", "pack", "skills", "runs"],
        words: 3,
      },
      ({ workflow, n }) =>
        workflow.skills.map((s) => [s.stage, s.pack, s.skills.join(", "), `${s.runs}/${n}`]),
    ),
    ...perCell(
      cells,
      { title: "What the workflows did", head: ["what", "runs"], words: 1 },
      happenings,
    ),
  ];
}
