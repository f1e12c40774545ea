// A candidate as a config, and how it fared.

import type { ActivityDifference, StageDifference } from "../../analysis/comparison/breakdown.ts";
import type { Decision } from "../../analysis/sequential/replay.ts";
import type { Config } from "../../bench/config.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import type { Candidate } from "../../store/search.ts";

export const INSTRUCTIONS = "instructions.md";

export interface Tested extends Candidate {
  decision: Decision;
  /** Its bill over the whole config's. */
  bill_ratio: number | null;
  /** The same for the typical run. */
  cost_ratio: number | null;
  /** Its pass rate minus the whole config's. */
  difference: number | null;
  by_activity: ActivityDifference[];
  by_stage: StageDifference[];
}

export function candidateConfig(whole: Config, candidate: Candidate): Config {
  const { name, effort = whole.effort, files = {} } = candidate;
  const { [INSTRUCTIONS]: instructions = whole.instructions, ...ofPacks } = files;
  const packEdits: Record<string, Record<string, string>> = {};
  for (const [file, text] of Object.entries(ofPacks)) {
    const [, pack, ...path] = file.split("/");
    packEdits[pack] = { ...packEdits[pack], [path.join("/")]: text };
  }
  return {
    ...whole,
    name,
    title: candidate.without.length > 0 ? undefined : name,
    label: undefined,
    errorAt: undefined,
    effort,
    instructions,
    without: [...whole.without ?? [], ...candidate.without],
    packEdits: Object.keys(packEdits).length > 0 ? packEdits : undefined,
  };
}

/** The campaign, as if these configs were written in its bench. */
export function withConfigs(campaign: Campaign, added: readonly Config[]): Campaign {
  const { bench } = campaign;
  const config = (name: string): Config =>
    added.find((config) => config.name === name) ?? bench.config(name);
  return { ...campaign, bench: { ...bench, configs: [...added, ...bench.configs], config } };
}

export function hasWon({ decision }: Tested): boolean {
  return decision.verdict === decision.goal;
}

/** Whether more runs could still bring its verdict. */
export function isUndecided({ decision }: Tested): boolean {
  return decision.verdict === "inconclusive" && decision.dead_end === null;
}

/** Only one that has itself won: the combined cut, or else the one with the lowest bill. */
export function recommended(tested: readonly Tested[]): Tested | null {
  const winners = tested.filter(hasWon).sort((a, b) => a.bill_ratio! - b.bill_ratio!);
  return winners.find(({ kind }) => kind === "combined") ?? winners[0] ?? null;
}
