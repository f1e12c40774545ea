import type { Analysis } from "../analysis/results.ts";
import { type MetricScores, perRunValues } from "../metrics/stored.ts";
import { oneLine } from "./draw/text.ts";

const COLUMNS = [
  "task",
  "config",
  "passed",
  "usd",
  "rep",
  "run",
  "status",
  "cause",
  "rehearsal",
  "usd_is_lower_bound",
  "usd_list",
  "usd_po",
  "tokens",
  "output_tokens",
  "wall_s",
  "turns",
  "caps",
  "hidden_passed",
  "hidden_total",
  "agent",
  "agent_version",
  "model",
  "isolation",
  "failure",
  "labels",
];

function cellOf(value: unknown): unknown {
  return typeof value === "string" ? oneLine(value).trim() : value;
}

/** Some spreadsheets split at semicolons. */
function needsQuotes(value: unknown): boolean {
  return typeof value === "string" && value.includes(";");
}

function metricCells(score: MetricScores | null): Record<string, number | null> {
  return Object.fromEntries(perRunValues(score).map(({ key, value }) => [key, value]));
}

/** One row a run, counted or not. `analyze --table` reads it back to the same verdict. */
export async function runsCsv({ results, runs }: Analysis): Promise<string> {
  const scored = runs.map(({ stored, caps, ...run }) => ({
    ...run,
    config: run.arm,
    status: "scored",
    caps: caps.join(" "),
    labels: run.labels.join(" "),
    hidden_passed: stored?.score.hidden?.passed,
    hidden_total: stored?.score.hidden?.total,
    isolation: stored?.score.isolation,
    ...metricCells(stored?.score ?? null),
  }));
  const columns = [...COLUMNS, ...Object.keys(metricCells(null))];
  const data = [...scored, ...results.excluded].map((run) => {
    const row: Record<string, unknown> = { ...run, run: run.id, rehearsal: results.rehearsal };
    return columns.map((column) => cellOf(row[column]));
  });
  const { default: Papa } = await import("papaparse");
  // A spreadsheet would run a cell that starts with =, +, - or @ as a formula.
  const options = { escapeFormulae: true, newline: "\n", quotes: needsQuotes };
  return Papa.unparse({ fields: columns, data }, options) + "\n";
}
