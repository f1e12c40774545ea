import type { ComparisonResult } from "../../analysis/design.ts";
import { findingsOf } from "../../analysis/findings.ts";
import type { Results } from "../../analysis/results.ts";
import { listed } from "../../system/wording.ts";
import {
  type Block,
  FILES,
  type FindingLine,
  type Findings,
  type Inline,
  link,
  onlyIn,
  type Section,
  section,
} from "../document.ts";
import { armName } from "../figures.ts";
import type { ReportInput } from "./input.ts";
import { scopeSentences } from "./scope.ts";

export function reportTitle({ comparisons, baseline, configs: arms }: Results): string {
  if (comparisons.length === 0) return listed(arms.map(({ config }) => config)) || "No scored runs";
  const candidates = comparisons.map(({ config }) => config);
  return `${listed(candidates, 5)} against ${baseline}`;
}

function gateLine({ config, gate }: ComparisonResult): FindingLine {
  const outcome = gate.survives ? "survives" : "does not survive";
  return {
    label: "Gate",
    verdict: gate.survives ? "survives" : "fails",
    tone: gate.survives ? "good" : "bad",
    sentence: `${config} ${outcome} the gate: ${gate.reason}.`,
  };
}

function cards({ comparisons, configs: arms }: Results, showsGate: boolean): Findings[] {
  return comparisons.map((comparison) => {
    const arm = arms.find(({ config }) => config === comparison.config);
    return {
      kind: "findings",
      title: `${arm ? armName(arm) : comparison.config} against ${comparison.baseline}`,
      findings: findingsOf(comparison),
      notes: comparison.sentences.asides,
      conclusion: showsGate ? gateLine(comparison) : undefined,
    };
  });
}

function warningPointer({ deviations, warnings }: Results): Inline[] {
  const count = deviations.length + warnings.length;
  if (count === 0) return [];
  const warningsLink = link("#warnings", count === 1 ? "warning" : `${count} warnings`);
  return [["Read the ", warningsLink, " before deciding."]];
}

/** Only the page points to the warnings. In the other formats they stand beside the verdict. */
function scopeBlocks(results: Results): Block[] {
  const scope = { kind: "paragraph", sentences: scopeSentences(results) } as const;
  return [
    { ...scope, formats: ["html"], sentences: [...scope.sentences, ...warningPointer(results)] },
    { ...section("Scope", [scope]), formats: ["markdown"] },
    { ...scope, formats: ["terminal"] },
  ];
}

export function verdictSection({ results, asksForGate }: ReportInput): Section {
  // The gate is worth a line once someone has chosen a rule.
  const hasRule = results.design.registeredAt !== null || results.design.rule !== "default";
  return {
    kind: "section",
    id: "verdict",
    isEssential: true,
    blocks: [
      ...onlyIn(FILES, cards(results, hasRule)),
      ...onlyIn(["terminal"], cards(results, hasRule || asksForGate)),
      ...scopeBlocks(results),
    ],
  };
}
