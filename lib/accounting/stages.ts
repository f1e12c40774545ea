import { sumTokens, type Tokens, totalTokens } from "../system/tokens.ts";
import type { ActivitySpend, Stage, Stages, TurnRecord } from "../store/ledger.ts";
import { FORMAT, type StageRules } from "../store/meta.ts";
import { sum } from "../stats/summary.ts";
import { groupBy } from "../system/collections.ts";
import { type Account, COMPACTION, NO_SKILL, SIDE_CALLS, UNSKILLED_CODING } from "./attribute.ts";
import { UNCOUNTED_CALLS } from "./hold_to_meter.ts";
import { sumDollars } from "./money.ts";
import { UNSEEN_CALLS } from "./split_bill.ts";

const OWN_PHASES = {
  [NO_SKILL]: "orientation",
  [UNSKILLED_CODING]: "execution",
  [COMPACTION]: "overhead",
  [SIDE_CALLS]: "overhead",
  [UNSEEN_CALLS]: "overhead",
  [UNCOUNTED_CALLS]: "overhead",
};

function label({ stage, subagent }: Account): string {
  return subagent ? `${stage} [subagent]` : stage;
}

/** A stage whose figures are 0 or empty, except for those in `part`. */
export function stageWith(account: Account, rules: StageRules, part: Partial<Stage>): Stage {
  const phases: Record<string, string> = { ...OWN_PHASES, ...rules.phases };
  return {
    stage: label(account),
    phase: Object.hasOwn(phases, account.stage) ? phases[account.stage] : "other",
    subagent: account.subagent,
    usd: 0,
    usd_list: 0,
    tokens: 0,
    models: {},
    wall_s: 0,
    tools: {},
    skills: [],
    hooks: [],
    files: [],
    denials: 0,
    ...part,
  };
}

function sumRecords<T>(
  records: Record<string, T>[],
  combine: (values: T[]) => T,
): Record<string, T> {
  const groups = groupBy(records.flatMap((record) => Object.entries(record)), ([key]) => key);
  return Object.fromEntries(
    [...groups].map(([key, entries]) => [key, combine(entries.map(([, value]) => value))]),
  );
}

/** Rounds to the millisecond. */
export function seconds(value: number): number {
  return Math.round(value * 1000) / 1000;
}

/** The sum of stages, under the name of the first. */
export function sumStages(parts: readonly Stage[]): Stage {
  const models = sumRecords<Tokens>(parts.map((part) => part.models), sumTokens);
  return {
    ...parts[0],
    phase: parts.every((part) => part.phase === parts[0].phase) ? parts[0]?.phase : "mixed",
    usd: sumDollars(parts.map((part) => part.usd)),
    usd_list: sumDollars(parts.map((part) => part.usd_list)),
    tokens: totalTokens(sumTokens(Object.values(models))),
    models,
    wall_s: seconds(sum(parts.map((part) => part.wall_s))),
    tools: sumRecords(parts.map((part) => part.tools), sum),
    skills: [...new Set(parts.flatMap((part) => part.skills))],
    hooks: [...new Set(parts.flatMap((part) => part.hooks))],
    files: [...new Set(parts.flatMap((part) => part.files))],
    denials: sum(parts.map((part) => part.denials)),
  };
}

/** One stage for each name, in the order of first appearance. */
export function mergeStages(parts: readonly Stage[]): Stage[] {
  return [...groupBy(parts, (part) => part.stage).values()].map(sumStages);
}

/** One entry for each activity, in the order of first appearance. */
export function mergeActivities(parts: readonly ActivitySpend[]): ActivitySpend[] {
  return [...groupBy(parts, ({ activity }) => activity)].map(([activity, alike]) => ({
    activity,
    usd: sumDollars(alike.map(({ usd }) => usd)),
    usd_list: sumDollars(alike.map(({ usd_list }) => usd_list)),
  }));
}

/** The spend in the CLI's totals that no call in the stream explains. */
export function unseenCalls(turns: readonly TurnRecord[]): Stage[] {
  return turns.flatMap((turn) => turn.segments).filter(({ stage }) => stage === UNSEEN_CALLS);
}

/** The run's spend, summed in each of its views. */
export function summarizeStages(turns: readonly TurnRecord[], pricesDate: string): Stages {
  const grouped = (nameOf: (segment: Stage, turn: TurnRecord) => string): Stage[] => {
    const renamed = turns.flatMap((turn) =>
      turn.segments.map((segment) => ({
        ...segment,
        stage: label({ stage: nameOf(segment, turn), subagent: segment.subagent }),
      }))
    );
    return mergeStages(renamed);
  };
  return {
    format: FORMAT,
    stages: mergeStages(turns.flatMap((turn) => turn.segments)),
    commands: grouped((_segment, turn) => turn.stage),
    phases: grouped((segment) => segment.phase),
    activities: mergeActivities(turns.flatMap((turn) => turn.activities ?? [])),
    prices: pricesDate,
  };
}
