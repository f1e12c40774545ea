import { groupBy } from "../../analysis/collections.ts";
import type { Cell } from "../../analysis/summaries/cells.ts";
import { percent } from "../../analysis/wording.ts";
import { FILES, onlyIn, type Section, type Table } from "../document.ts";
import { armName, decimal, money, NONE, show, time } from "../figures.ts";
import type { ReportInput } from "./input.ts";

const MOST_TABLES_IN_TERMINAL = 6;

function signedPercent(share: number): string {
  return `${share < 0 ? "−" : "+"}${percent(Math.abs(share))}`;
}

/** Cost and trust share one table, so that neither is read alone. */
function trustTables(all: readonly Cell[]): Table[] {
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
      kind: "table",
      title: `Cost and trust on ${task}`,
      note: i > 0
        ? undefined
        : "A feature is trusted if its probes pass, no earlier probe broke and no test was weakened. " +
          "These are means, and carry no verdict.",
      head: ["", ...cells.map(armName)],
      textColumns: 1,
      rows: rows.filter((texts) => texts.slice(1).some((text) => text !== NONE)),
    };
  });
}

export function trustSection({ results }: ReportInput): Section {
  const tables = trustTables(results.cells);
  const first = tables.slice(0, MOST_TABLES_IN_TERMINAL);
  const rest = tables.slice(MOST_TABLES_IN_TERMINAL);
  return { kind: "section", blocks: [...first, ...onlyIn(FILES, rest)] };
}
