import type { ArmSummary } from "../../analysis/summaries/cells.ts";
import { FAILURE_WORDS } from "../../store/failure.ts";
import { FAILURES } from "../../store/score.ts";
import { bar, type Inline, note, type Section } from "../document.ts";
import { armName, NONE } from "../figures.ts";
import type { ReportInput } from "./input.ts";

const NOTE = "Each failed run gets the first reason that its evidence shows, with no model's help.";
const UNTESTED = "passed or not, finished without running the tests after its last edit";

function reasonRows(arms: readonly ArmSummary[]): Inline[][] {
  const seen = FAILURES.filter((kind) => arms.some((arm) => arm.failures[kind] > 0));
  const shares = seen.flatMap((kind) => arms.map((arm) => arm.failures[kind] / arm.n));
  const largest = Math.max(...shares);
  return seen.map((kind) => [
    FAILURE_WORDS[kind],
    ...arms.map(({ failures, n }) => bar(failures[kind] / n / largest, "bad", `${failures[kind]}`)),
  ]);
}

function untestedRows(arms: readonly ArmSummary[]): Inline[][] {
  const counts = arms.map((arm) => arm.untested_finish);
  if (counts.every(({ n }) => n === 0)) return [];
  const cells = counts.map(({ runs, n }) =>
    n === 0 ? NONE : bar(runs / n, "mixed", `${runs}/${n}`)
  );
  return [[UNTESTED, ...cells]];
}

export function failuresSection({ results: { configs: arms } }: ReportInput): Section | null {
  const reasons = reasonRows(arms);
  const untested = untestedRows(arms);
  if (reasons.length + untested.length === 0) return null;
  const totals = arms.map(({ passes, n }) => bar(0, "bad", `${n - passes}/${n}`));
  const rows = [...reasons, [{ kind: "strong", text: "all failed runs" } as const, ...totals]];
  const head = ["the run", ...arms.map(armName)];
  return {
    kind: "section",
    id: "failures",
    title: "Why runs failed",
    blocks: [note(NOTE), { kind: "table", head, textColumns: 1, rows: [...rows, ...untested] }],
  };
}
