import { extraUsd, type StageDifference } from "../../analysis/comparison/breakdown.ts";
import type { ComparisonResult } from "../../analysis/results.ts";
import { sum } from "../../stats/summary.ts";
import { bar, type Block, type Inline, note, type Section, type Table } from "../document.ts";
import { money, NONE, stageName } from "../figures.ts";
import type { ReportInput } from "./input.ts";

const NOTE =
  "The dollars of the mean run by stage, over the tasks that both ran at a known cost. " +
  "(none) is work under no skill or command.";

function signed(usd: number): string {
  return `${usd < 0 ? "−" : "+"}${money(Math.abs(usd))}`;
}

function differenceTable(stages: readonly StageDifference[], head: string[]): Table {
  const largest = Math.max(...stages.map((stage) => Math.abs(extraUsd(stage))));
  const rows = stages.map((stage): Inline[] => {
    const extra = extraUsd(stage);
    return [
      stageName(stage),
      stage.baseline_usd ? money(stage.baseline_usd) : NONE,
      stage.candidate_usd ? money(stage.candidate_usd) : NONE,
      bar(Math.abs(extra) / (largest || 1), extra > 0 ? "bad" : "good", signed(extra)),
    ];
  });
  const total = (usdOf: (stage: StageDifference) => number): number => sum(stages.map(usdOf));
  rows.push([
    { kind: "strong", text: "the whole run" },
    money(total((stage) => stage.baseline_usd)),
    money(total((stage) => stage.candidate_usd)),
    bar(0, "neutral", signed(total(extraUsd))),
  ]);
  return { kind: "table", head: [...head, "difference"], textColumns: 1, rows };
}

function blocksOf({ config, baseline, by_stage, by_phase }: ComparisonResult): Block[] {
  if (by_stage.length === 0) return [];
  const byPhase = differenceTable(by_phase, ["phase", baseline, config]);
  return [
    differenceTable(by_stage, ["stage", baseline, config]),
    { kind: "folded", summary: "The same by phase, which lines up like work", blocks: [byPhase] },
  ];
}

export function extraDollarsSection({ results }: ReportInput): Section | null {
  const blocks = results.comparisons.flatMap(blocksOf);
  if (blocks.length === 0) return null;
  return {
    kind: "section",
    id: "extra-dollars",
    title: "Where the extra dollars went",
    blocks: [note(NOTE), ...blocks],
  };
}
