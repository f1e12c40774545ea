import { type Conventions, LINT_RULE } from "../../analysis/comparison/conventions.ts";
import { gainText, hasOneRateAnArm, hundredTasksText } from "../../analysis/comparison/headline.ts";
import type { ComparisonResult } from "../../analysis/design.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import { sum } from "../../stats/summary.ts";
import { percent, plural, times } from "../../system/wording.ts";
import { type DecisionCard, FILES, onlyIn, type Section, type Table } from "../document.ts";
import { money, NONE, show } from "../figures.ts";
import type { ReportInput } from "./input.ts";

function keyFigures(
  comparison: ComparisonResult,
  showsBaselineRate: boolean,
): DecisionCard["figures"] {
  const { baseline, headline, cost } = comparison;
  const { pass_rates: rates, usd_per_extra_success: price } = headline;
  const figures: DecisionCard["figures"] = [];
  const bound = cost.is_lower_bound ? "≥" : "";
  if (rates !== null) {
    const beside = showsBaselineRate
      ? `${baseline}: ${percent(rates.baseline)}`
      : gainText(rates.candidate - rates.baseline);
    figures.push({ label: "Runs that pass", value: percent(rates.candidate), beside });
  }
  if (cost.candidate_mean !== null) {
    const beside = `${baseline}: ${money(cost.baseline_mean)}`;
    figures.push({ label: "Cost of a run", value: bound + money(cost.candidate_mean), beside });
  }
  const difference = hundredTasksText(comparison);
  if (difference !== null) {
    const beside = cost.bill_ratio === null ? "" : `${bound}${times(cost.bill_ratio)} the bill`;
    figures.push({ label: "For 100 tasks", value: difference, beside });
  }
  if (price !== null) {
    figures.push({ label: "Each extra success", value: money(price), beside: "" });
  }
  return figures;
}

function runsText({ passes, n }: Tally): string {
  return n === 0 ? NONE : `${passes} of ${plural(n, "run")}`;
}

/** A row of which no run shows anything is left out. */
function conventionsTable({ config, baseline, conventions }: ComparisonResult): Table[] {
  const { rules, no_stray_files, source_lines } = conventions;
  const row = (name: string, sides: Conventions["no_stray_files"]): string[] => {
    return [name, runsText(sides.baseline), runsText(sides.candidate)];
  };
  const lines = [source_lines.baseline, source_lines.candidate]
    .map((mean) => show(mean, (value) => value.toFixed(0)));
  // A workflow's own rules are in its own words, and compare nothing. They are listed further down.
  const shared = rules.filter((one) => one.rule === LINT_RULE || one.baseline.n * one.candidate.n);
  const own = (["baseline", "candidate"] as const).map((side) => {
    const tallies = rules.filter((one) => !shared.includes(one)).map((one) => one[side]);
    const checks = sum(tallies.map(({ n }) => n));
    const kept = sum(tallies.map(({ passes }) => passes));
    return checks === 0 ? NONE : `${kept} of ${plural(checks, "time")}`;
  });
  const rows = [
    ...shared.map((one) =>
      row(one.rule === LINT_RULE ? "No new style warnings" : `Kept the rule: ${one.rule}`, one)
    ),
    ["Kept the rules that only it has", ...own],
    row("No stray files left behind", no_stray_files),
    ["Lines changed in a run that passes", ...lines],
  ].filter(([, ...figures]) => figures.some((figure) => figure !== NONE));
  const head = ["What the tests do not check", baseline, config];
  return rows.length > 0 ? [{ kind: "table", head, textColumns: 1, rows }] : [];
}

/** What to do about each candidate, in words that nobody has to look up. */
export function decisionSection({ results: { comparisons } }: ReportInput): Section | null {
  if (comparisons.length === 0) return null;
  const showsBaselineRate = hasOneRateAnArm(
    comparisons.map((one) => ({ ...one, rates: one.headline.pass_rates })),
  );
  const cards = comparisons.map((comparison): DecisionCard => {
    const { tone, advice, reason } = comparison.headline;
    const figures = keyFigures(comparison, showsBaselineRate);
    return { kind: "decision", tone, advice, reason, figures };
  });
  const tables = comparisons.flatMap(conventionsTable);
  const blocks = [...onlyIn(["terminal"], tables), ...cards, ...onlyIn(FILES, tables)];
  return { kind: "section", id: "decision", isEssential: true, blocks };
}
