// The decisions of a folder, one after another.

import { distinct } from "../system/collections.ts";
import { titlesOf } from "./comparison/titles.ts";
import { costBasis, type Dataset } from "./dataset/dataset.ts";
import { gateOf } from "./design.ts";
import { sequentialDesigns } from "./sequential/design.ts";
import type { Decision } from "./sequential/replay.ts";

/** One side of a decision, over the pairs that it read. */
export interface HistorySide {
  /** What a report calls it. */
  title: string;
  pass_rate: number | null;
  /** Of the mean run. */
  usd: number | null;
  agent_versions: string[];
  models: string[];
}

/** One candidate of one `decide`, with the keys of `history --json`. */
export interface HistoryEntry extends Decision {
  tag: string | null;
  gate_passed: boolean;
  candidate_runs: HistorySide;
  baseline_runs: HistorySide;
}

/** Oldest first. All dollars are on one basis, so that a new CLI's prices show no false step. */
export function decisionHistory(campaigns: readonly Dataset[]): HistoryEntry[] {
  const basis = costBasis(campaigns.flatMap(({ runs }) => runs));
  const entries = campaigns.flatMap((dataset) => {
    const titles = titlesOf(dataset.runs);
    return sequentialDesigns(dataset, basis).flatMap((design) =>
      design.candidates.map((judged): HistoryEntry => {
        const sideOf = (side: "candidate" | "baseline"): HistorySide => {
          const runs = judged.pairs.flatMap((pair) => pair[side]);
          return {
            title: titles.arm(judged.context[side]),
            pass_rate: judged.passRates?.[side] ?? null,
            usd: judged.comparison.cost[`${side}_mean`],
            agent_versions: distinct(runs.flatMap((run) => run.agent_version ?? [])),
            models: distinct(runs.flatMap((run) => run.model ?? [])),
          };
        };
        return {
          ...judged.decision!,
          tag: dataset.tag,
          gate_passed: gateOf(design, judged).survives,
          candidate_runs: sideOf("candidate"),
          baseline_runs: sideOf("baseline"),
        };
      })
    );
  });
  return entries.sort((a, b) => a.id - b.id);
}
