import type { LabelResult } from "../../analysis/comparison/breakdown.ts";
import type { ComparisonResult } from "../../analysis/design.ts";
import { listed, percent, points, times } from "../../system/wording.ts";
import { bar, type Inline, note, type Section, type Table } from "../document.ts";
import { show } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { measuredTable } from "./tables.ts";

const CAUTION = "These splits carry no verdict: among several labels, some differ by chance. " +
  "Test one on new runs before you act on it.";

/** A smaller difference of rates is floating-point noise. */
const NOISE = 1e-9;

function gainOf({ candidate_rate, baseline_rate }: LabelResult): number {
  return candidate_rate - baseline_rate;
}

function summaryOf({ config, by_label }: ComparisonResult): string {
  const named = (isWanted: (gain: number) => boolean): string =>
    listed(by_label.filter((label) => isWanted(gainOf(label))).map(({ label }) => label));
  const ahead = named((gain) => gain > NOISE);
  const behind = named((gain) => gain < -NOISE);
  const clauses = [ahead && `ahead on ${ahead}`, behind && `behind on ${behind}`].filter(Boolean);
  return `${config} is ${clauses.join(", and ") || "level on every label"}.`;
}

function labelTable({ config, baseline, by_label }: ComparisonResult): Table[] {
  const labels = by_label.toSorted((a, b) => gainOf(b) - gainOf(a));
  const widest = Math.max(...labels.map((label) => Math.abs(gainOf(label))));
  const rows = labels.map((label): Inline[] => {
    const gain = gainOf(label);
    return [
      label.label,
      `${label.tasks}`,
      percent(label.baseline_rate),
      percent(label.candidate_rate),
      bar(Math.abs(gain) / (widest || 1), gain > 0 ? "good" : "bad", points(gain)),
      show(label.cost_ratio, times),
    ];
  });
  const head = ["label", "tasks", baseline, config, "points gained", "cost"];
  return measuredTable({ head, textColumns: 1, rows });
}

export function labelsSection({ results }: ReportInput): Section | null {
  const labelled = results.comparisons.filter(({ by_label }) => by_label.length > 0);
  if (labelled.length === 0) return null;
  return {
    kind: "section",
    id: "labels",
    title: "By label (exploratory)",
    blocks: [
      { kind: "paragraph", sentences: labelled.map(summaryOf) },
      note(CAUTION),
      ...labelled.flatMap(labelTable),
    ],
  };
}
