import { extraUsd, type StageDifference } from "../../analysis/comparison/breakdown.ts";
import type { ComparisonResult } from "../../analysis/design.ts";
import { sum } from "../../stats/summary.ts";
import { bar, type Block, type Inline, note, type Section, type Table } from "../document.ts";
import { money, NONE, stageName } from "../figures.ts";
import type { ReportInput } from "./input.ts";

const NOTE = "The dollars of the mean run, over the runs behind the verdict on cost. " +
  "An activity is what a call did with its tools. A stage is the skill in force, " +
  "and (none) is work under no skill or command.";

type Difference = Pick<StageDifference, "candidate_usd" | "baseline_usd"> & { name: string };

function signed(usd: number): string {
  return `${usd < 0 ? "−" : "+"}${money(Math.abs(usd))}`;
}

function differenceTable(stages: readonly Difference[], head: string[]): Table {
  const largest = Math.max(...stages.map((stage) => Math.abs(extraUsd(stage))));
  const rows = stages.map((stage): Inline[] => {
    const extra = extraUsd(stage);
    return [
      stage.name,
      stage.baseline_usd ? money(stage.baseline_usd) : NONE,
      stage.candidate_usd ? money(stage.candidate_usd) : NONE,
      bar(Math.abs(extra) / (largest || 1), extra > 0 ? "bad" : "good", signed(extra)),
    ];
  });
  const total = (usdOf: (stage: Difference) => number): number => sum(stages.map(usdOf));
  rows.push([
    { kind: "strong", text: "the whole run" },
    money(total((stage) => stage.baseline_usd)),
    money(total((stage) => stage.candidate_usd)),
    bar(0, "neutral", signed(total(extraUsd))),
  ]);
  return { kind: "table", head: [...head, "difference"], textColumns: 1, rows };
}

function blocksOf(comparison: ComparisonResult): Block[] {
  const { config, baseline, by_activity, by_stage, by_phase } = comparison;
  if (by_stage.length === 0) return [];
  const stageTable = (stages: StageDifference[], view: string): Table =>
    differenceTable(stages.map((one) => ({ ...one, name: stageName(one) })), [
      view,
      baseline,
      config,
    ]);
  const activities = by_activity.map((one) => ({ ...one, name: one.activity }));
  const byPhase = stageTable(by_phase, "phase");
  return [
    activities.length > 0
      ? differenceTable(activities, ["activity", baseline, config])
      : note("For the dollars by activity, run `flowbench reaccount` on these runs."),
    stageTable(by_stage, "stage"),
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
