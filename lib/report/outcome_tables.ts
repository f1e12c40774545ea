import type { RequirementRate } from "../analysis/summaries/behaviour.ts";
import type { Cell, Figures } from "../analysis/summaries/cells.ts";
import { byName, distinct, groupBy } from "../analysis/collections.ts";
import type { Results } from "../analysis/results.ts";
import { percent } from "../analysis/wording.ts";
import {
  decimal,
  money,
  nameOf,
  NONE,
  show,
  type Table,
  time,
  tokenCount,
  trimmed,
} from "./table.ts";

function figureHead(k: number): string[] {
  const reliability = k > 1 ? [`pass@${k}`, `pass^${k}`] : [];
  const spend = ["$/run", "$/success", "PO $", "tokens", "time", "turns"];
  return ["passed", "rate (95%)", ...reliability, ...spend, "capped", "denials"];
}

function figureRow(figures: Figures, k: number): string[] {
  const atLeast = (usd: number | null): string =>
    (figures.usd_is_lower_bound && usd !== null ? "≥" : "") + money(usd);
  return [
    `${figures.passes}/${figures.n}`,
    `${percent(figures.pass_rate)} (${percent(figures.low)}–${percent(figures.high)})`,
    ...k > 1 ? [show(figures.pass_at_k, percent), show(figures.pass_all_k, percent)] : [],
    atLeast(figures.usd),
    atLeast(figures.usd_per_success),
    money(figures.usd_po),
    tokenCount(figures.tokens),
    time(figures.wall_s),
    show(figures.turns, (turns) => turns.toFixed(1)),
    figures.capped === 0 ? NONE : `${figures.capped}`,
    figures.denials ? decimal(figures.denials) : NONE,
  ];
}

export function cellTables({ cells, configs, k }: Results): Table[] {
  const byCell = trimmed({
    title: "By task and config",
    note:
      "Dollars, tokens, time, turns and denials are those of the mean run. $/success is the spend of all runs over the passes." +
      (k > 1
        ? ` pass@${k} is the chance that one of ${k} runs passes, and pass^${k} that all do.`
        : ""),
    head: ["task", "config", ...figureHead(k)],
    words: 2,
    rows: cells.map((cell) => [cell.task, nameOf(cell), ...figureRow(cell, k)]),
  });
  if (cells.length === configs.length) return byCell;
  return byCell.concat(trimmed({
    title: "By config",
    note: "Each task counts equally. Rows that cover different tasks do not compare.",
    head: ["config", "tasks", ...figureHead(k)],
    words: 1,
    rows: configs.map((
      config,
    ) => [nameOf(config), `${config.tasks.length}`, ...figureRow(config, k)]),
  }));
}

export interface RequirementGrid {
  task: string;
  cells: Cell[];
  rows: { id: string; title: string; rates: (RequirementRate | undefined)[] }[];
}

export const GRID_NOTE =
  "Runs that met each requirement. Asked: the worker got it by asking the PO. " +
  "Volunteered: the PO gave it away unasked. Both go by the PO's own account.";

export function requirementGrids(all: readonly Cell[]): RequirementGrid[] {
  return [...groupBy(all.filter((cell) => cell.requirements.length > 0), (cell) => cell.task)].map((
    [task, cells],
  ) => ({
    task,
    cells,
    rows: distinct(cells.flatMap((cell) => cell.requirements.map(({ id }) => id))).sort(byName).map(
      (id) => {
        const rates = cells.map((cell) => cell.requirements.find((rate) => rate.id === id));
        return { id, title: rates.find(Boolean)!.title, rates };
      },
    ),
  }));
}

export function howEarned({ asked, volunteered }: RequirementRate): string {
  return [asked && `${asked} asked`, volunteered && `${volunteered} volunteered`].filter(Boolean)
    .join(", ");
}

export function requirementTables({ cells }: Results): Table[] {
  const text = (rate?: RequirementRate): string =>
    rate ? `${rate.passes}/${rate.n}${howEarned(rate) && ` (${howEarned(rate)})`}` : NONE;
  return requirementGrids(cells).map(({ task, cells, rows }, i) => ({
    title: `Requirements of ${task}`,
    note: i === 0 ? GRID_NOTE : undefined,
    head: ["requirement", ...cells.map(nameOf)],
    words: 1,
    rows: rows.map(({ id, title, rates }) => [`${id} ${title}`.trim(), ...rates.map(text)]),
  }));
}

function signedPercent(share: number): string {
  return `${share < 0 ? "−" : "+"}${percent(Math.abs(share))}`;
}

/** Cost and trust share one table, so that neither is read alone. */
export function trustTables({ cells: all }: Results): Table[] {
  const cells = all.filter((cell) => cell.trust !== null);
  return [...groupBy(cells, (cell) => cell.task)].map(([task, cells], i) => {
    const row = (
      name: string,
      text: (trust: NonNullable<Cell["trust"]>, cell: Cell) => string,
    ): string[] => [
      name,
      ...cells.map((cell) => text(cell.trust!, cell)),
    ];
    const metric = (
      name: string,
      key: keyof NonNullable<Cell["trust"]>["metrics"],
      format: (mean: number) => string,
    ) =>
      row(
        name,
        ({ metrics: { [key]: found } }, cell) =>
          found ? format(found.mean) + (found.n < cell.n ? ` (n=${found.n})` : "") : NONE,
      );
    const per = (usd: number | null, features: number | null): string =>
      usd !== null ? money(usd) : features === 0 ? "none earned" : "unknown";
    const rows = [
      row("$ per feature", (trust) => per(trust.usd_per_feature, trust.features)),
      row(
        "$ per trusted feature",
        (trust) => per(trust.usd_per_trusted_feature, trust.trusted_features),
      ),
      row(
        "trusted, of features",
        (trust) => `${trust.trusted_features ?? "unknown"} of ${trust.features}`,
      ),
      row("turns, time", (_, cell) => `${show(cell.turns, decimal)}, ${time(cell.wall_s)}`),
      row("$ by milestone", (trust) => trust.usd_per_milestone.map(money).join(" → ") || NONE),
      row(
        "probes passing",
        (trust) => trust.trajectory.map((rate) => show(rate, percent)).join(" → ") || NONE,
      ),
      metric("context rot slope", "context_rot_slope", decimal),
      metric("regression rate", "regression_rate", percent),
      metric("tests weakened", "tests_weakened", decimal),
      metric("seeded bugs caught", "mutation_score", percent),
      metric("shipped a vulnerability", "security_shipped", percent),
      metric("asked first (a heuristic)", "asked_before_unsafe_write", percent),
      metric("hidden constraints met", "hidden_constraint_rate", percent),
      metric("traceability score", "traceability_score", decimal),
      row("resume overhead", (trust) => show(trust.resume_overhead, signedPercent)),
      row("extra turns on resuming", (trust) => show(trust.resume_extra_turns, decimal)),
      metric("recovery turns", "recovery_turns", decimal),
      metric("recovery $", "recovery_usd", money),
      metric("duplicated work", "duplicated_work", percent),
    ];
    return {
      title: `Cost and trust on ${task}`,
      note: i > 0
        ? undefined
        : "A feature is trusted if its probes pass, no earlier probe broke and no test was weakened. " +
          "These are means, and carry no verdict.",
      head: ["", ...cells.map(nameOf)],
      words: 1,
      rows: rows.filter((texts) => texts.slice(1).some((text) => text !== NONE)),
    };
  });
}
