import type { ComparisonResult } from "../../analysis/design.ts";
import { percent, times } from "../../system/wording.ts";
import type { DecisionCard, Section } from "../document.ts";
import { money } from "../figures.ts";
import type { ReportInput } from "./input.ts";

function keyFigures(comparison: ComparisonResult): DecisionCard["figures"] {
  const { baseline, headline, cost, footprint } = comparison;
  const { pass_rates: rates, usd_per_extra_success: price } = headline;
  const figures: DecisionCard["figures"] = [];
  const bound = cost.is_lower_bound ? "≥" : "";
  if (rates !== null) {
    const beside = `${baseline} ${percent(rates.baseline)}`;
    figures.push({ label: "Runs that pass", value: percent(rates.candidate), beside });
  }
  if (cost.bill_ratio !== null) {
    const beside = cost.ratio === null ? "" : `typical run ${times(cost.ratio)}`;
    figures.push({ label: "The bill", value: bound + times(cost.bill_ratio), beside });
  }
  if (cost.candidate_mean !== null) {
    const beside = `${baseline} ${money(cost.baseline_mean)}`;
    figures.push({ label: "Cost of a run", value: bound + money(cost.candidate_mean), beside });
  }
  if (footprint) {
    const value = footprint.candidate_mean!.toFixed(0);
    const beside = `${baseline} ${footprint.baseline_mean!.toFixed(0)}`;
    figures.push({ label: "Source lines of a pass", value, beside });
  }
  if (price !== null) {
    figures.push({ label: "Each extra success", value: money(price), beside: "" });
  }
  return figures;
}

/** What to do about each candidate, before any statistics. */
export function decisionSection({ results }: ReportInput): Section | null {
  if (results.comparisons.length === 0) return null;
  const cards = results.comparisons.map((comparison): DecisionCard => {
    const { tone, advice, reason } = comparison.headline;
    return { kind: "decision", tone, advice, reason, figures: keyFigures(comparison) };
  });
  return { kind: "section", id: "decision", isEssential: true, blocks: cards };
}
