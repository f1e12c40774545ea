import type { Excluded } from "../../analysis/dataset/dataset.ts";
import { spendOf } from "../../analysis/summaries/warnings.ts";
import { plural } from "../../system/wording.ts";
import { type Block, FILES, note, type Section, type Table, type TopSection } from "../document.ts";
import { money } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { measuredTable } from "./tables.ts";

function excludedTable(excluded: Excluded[]): Table[] {
  return measuredTable({
    title: "Runs left out",
    note: `${plural(excluded.length, "run")}, in no rate or mean, spent ${spendOf(excluded)}.`,
    head: ["run", "status", "cause", "$", "PO $"],
    textColumns: 3,
    rows: excluded.map(({ id, status, cause, usd, usd_po }) => {
      return [id, status, cause ?? "", money(usd), money(usd_po)];
    }),
  });
}

export function warningsSection({ results }: ReportInput): Section {
  // Deviations come first, since they bear on the verdict itself.
  const items = [
    ...results.deviations.map(({ text }) => `Deviation: ${text}`),
    ...results.warnings.map(({ text }) => text),
  ];
  const list: Block = items.length > 0 ? { kind: "list", items } : note("None.");
  return {
    kind: "section",
    id: "warnings",
    title: "Warnings",
    isEssential: true,
    blocks: [list],
  };
}

/** Apart from the warnings, which must stay short. */
export function excludedSection({ results }: ReportInput): TopSection {
  return { kind: "section", formats: FILES, blocks: excludedTable(results.excluded) };
}
