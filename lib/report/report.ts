import type { Analysis } from "../analysis/results.ts";
import { REHEARSAL_BANNER } from "./banner.ts";
import type { ReportDocument, TopSection } from "./document.ts";
import { costQualitySection } from "./sections/cost_quality.ts";
import { evidencePanels } from "./sections/evidence.ts";
import type { ReportInput } from "./sections/input.ts";
import { reproduceSection } from "./sections/reproduce.ts";
import { requirementsSection } from "./sections/requirements.ts";
import { runsSection } from "./sections/runs.ts";
import { stagesSection } from "./sections/stages.ts";
import { trustSection } from "./sections/trust.ts";
import { reportTitle, verdictSection } from "./sections/verdict.ts";
import { warningsSection } from "./sections/warnings.ts";
import { workflowSection } from "./sections/workflow.ts";

/** In the page's order. A section that has nothing to say returns null. */
const SECTIONS: readonly ((input: ReportInput) => TopSection | null)[] = [
  verdictSection,
  costQualitySection,
  trustSection,
  requirementsSection,
  stagesSection,
  workflowSection,
  warningsSection,
  runsSection,
  reproduceSection,
];

export function buildReport(analysis: Analysis, options: { gate?: boolean } = {}): ReportDocument {
  const { results, runs } = analysis;
  const input: ReportInput = {
    ...analysis,
    panels: evidencePanels(runs, results.cost_basis),
    asksForGate: options.gate ?? false,
  };
  return {
    title: reportTitle(results),
    banner: results.rehearsal ? { label: "Rehearsal", text: REHEARSAL_BANNER } : undefined,
    sections: SECTIONS.flatMap((build) => build(input) ?? []),
  };
}
