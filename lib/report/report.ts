import type { Analysis } from "../analysis/results.ts";
import { type Cell, summarizeCells } from "../analysis/summaries/cells.ts";
import { distinct } from "../system/collections.ts";
import { REHEARSAL_BANNER, type ReportDocument, type TopSection } from "./document.ts";
import { costQualitySection } from "./sections/cost_quality.ts";
import { decisionSection } from "./sections/decision.ts";
import { evidencePanels } from "./sections/evidence.ts";
import { extraDollarsSection } from "./sections/extra_dollars.ts";
import { failuresSection } from "./sections/failures.ts";
import { historySection } from "./sections/history.ts";
import type { ReportInput } from "./sections/input.ts";
import { labelsSection } from "./sections/labels.ts";
import { reproduceSection } from "./sections/reproduce.ts";
import { requirementsSection } from "./sections/requirements.ts";
import { reviewSection } from "./sections/review.ts";
import { runsSection } from "./sections/runs.ts";
import { sideBySideSection } from "./sections/side_by_side.ts";
import { stagesSection } from "./sections/stages.ts";
import { tasksSection } from "./sections/tasks.ts";
import { trustSection } from "./sections/trust.ts";
import { reportTitle, verdictSection } from "./sections/verdict.ts";
import { excludedSection, warningsSection } from "./sections/warnings.ts";
import { workflowSection } from "./sections/workflow.ts";

/** In the page's order. A section that has nothing to say returns null. */
const SECTIONS: readonly ((input: ReportInput) => TopSection | null)[] = [
  decisionSection,
  verdictSection,
  tasksSection,
  historySection,
  costQualitySection,
  labelsSection,
  failuresSection,
  extraDollarsSection,
  sideBySideSection,
  reviewSection,
  warningsSection,
  excludedSection,
  trustSection,
  requirementsSection,
  stagesSection,
  workflowSection,
  runsSection,
  reproduceSection,
];

/** With more tasks than this, tables that would repeat for each task cover all at once. */
const MOST_DETAILED_TASKS = 3;

function cellsOverAllTasks({ results, runs }: Analysis, tasks: readonly string[]): Cell[] {
  if (tasks.length === 1) return results.cells;
  const task = `all ${tasks.length} tasks`;
  const byArm = results.configs.flatMap(({ config }) => runs.filter((run) => run.arm === config));
  const asOneTask = byArm.map((run) => ({ ...run, task }));
  return summarizeCells(asOneTask, { basis: results.cost_basis, k: 1 });
}

export function buildReport(
  analysis: Analysis,
  { gate = false, withEvidence = true }: { gate?: boolean; withEvidence?: boolean } = {},
): ReportDocument {
  const { results, runs } = analysis;
  const tasks = distinct(runs.map((run) => run.task));
  const input: ReportInput = {
    ...analysis,
    panels: evidencePanels(withEvidence ? runs : [], results.cost_basis),
    overAllTasks: cellsOverAllTasks(analysis, tasks),
    hasManyTasks: tasks.length > MOST_DETAILED_TASKS,
    asksForGate: gate,
  };
  return {
    title: reportTitle(results),
    banner: results.rehearsal ? { label: "Rehearsal", text: REHEARSAL_BANNER } : undefined,
    sections: SECTIONS.flatMap((build) => build(input) ?? []),
  };
}
