import { sumTokens } from "../system/tokens.ts";
import { METER_CHECKS, type TurnRecord } from "../store/ledger.ts";
import type { StageRules } from "../store/meta.ts";
import type { Score } from "../store/score.ts";
import { sourceMatcher } from "../store/source_files.ts";
import { sumDollars } from "./money.ts";
import { seconds, unseenCalls } from "./stages.ts";

export type Spending = Pick<
  Score,
  | "usd"
  | "usd_is_lower_bound"
  | "usd_list"
  | "usd_po"
  | "usd_po_is_lower_bound"
  | "tokens"
  | "wall_s"
  | "turns"
  | "meter"
>;

export function summarizeSpending(turns: readonly TurnRecord[]): Spending {
  const meter = METER_CHECKS.findLast((check) => turns.some((turn) => turn.meter === check));
  return {
    usd: sumDollars(turns.map((turn) => turn.usd)),
    usd_is_lower_bound: turns.some((turn) => turn.usd_is_lower_bound),
    usd_list: sumDollars(turns.map((turn) => turn.usd_list)),
    usd_po: sumDollars(turns.map((turn) => turn.po ? turn.po.usd : 0)),
    usd_po_is_lower_bound: turns.some((turn) => turn.po?.usd_is_lower_bound),
    tokens: sumTokens(turns.flatMap((turn) => Object.values(turn.models))),
    wall_s: seconds(turns.reduce((sum, turn) => sum + turn.wall_s + (turn.po?.wall_s ?? 0), 0)),
    turns: turns.filter(({ source }) => source !== "resume").length,
    ...meter && { meter },
  };
}

/** For each stage of the flow, the skills that fired in it, by pack. */
function skillsByStage(turns: readonly TurnRecord[]): Score["workflow"]["skills_by_stage"] {
  const byStage: Score["workflow"]["skills_by_stage"] = {};
  for (const { stage, skills } of turns) {
    for (const { skill, pack } of skills.filter((call) => call.resolved)) {
      const owner = pack ?? "(built in)";
      byStage[stage] ??= {};
      byStage[stage][owner] ??= [];
      const fired = byStage[stage][owner];
      if (!fired.includes(skill)) fired.push(skill);
    }
  }
  return byStage;
}

/** Whether the workflow was used, and used as meant. */
export function summarizeWorkflow(
  turns: readonly TurnRecord[],
  context: { rules: StageRules; packs: readonly string[]; skipped: string[] },
): Score["workflow"] {
  const isSource = sourceMatcher(context.rules.source);
  const byStage = skillsByStage(turns);
  const unresolved = turns.flatMap((turn) => turn.skills).filter((call) => !call.resolved);
  const withSkills = new Set(Object.values(context.rules.skill_packs));
  const tools = turns.flatMap((turn) => Object.keys(turn.tools));
  const packsCalled = Object.entries(context.rules.server_packs ?? {})
    .filter(([server]) => tools.some((tool) => tool.startsWith(`mcp__${server}__`)))
    .map(([, pack]) => pack)
    .concat(tools.flatMap((tool) => context.rules.tool_packs?.[tool] ?? []));
  const hookEvents = turns.flatMap((turn) => turn.hooks.map(({ event }) => event));
  const ranHook = (pack: string): boolean => {
    const { pack_hooks, model_hook_packs } = context.rules;
    if (model_hook_packs?.includes(pack) && unseenCalls(turns).length > 0) return true;
    // Where a run does not record whose hooks it had, any counts for a pack that has nothing else.
    const own = pack_hooks?.[pack] ?? (withSkills.has(pack) ? [] : hookEvents);
    return own.some((event) => hookEvents.includes(event));
  };
  const fired = (pack: string): boolean =>
    packsCalled.includes(pack) || ranHook(pack) ||
    Object.values(byStage).some((packs) => pack in packs);
  return {
    packs_fired: Object.fromEntries(context.packs.map((pack) => [pack, fired(pack)])),
    skills_by_stage: byStage,
    unresolved_skills: [...new Set(unresolved.map((call) => call.skill))],
    early_coding: turns.filter((turn) => turn.design && turn.files.some(isSource))
      .map(({ turn, stage, files }) => ({ turn, stage, files: files.filter(isSource) })),
    skipped_stages: context.skipped,
    denials: turns.reduce((sum, turn) => sum + turn.denials.length, 0),
  };
}

/**
 * Each fact once, from the first turn in which the PO gave it.
 * `reveals` maps a fact to its requirements.
 */
export function summarizePo(
  turns: readonly TurnRecord[],
  reveals: Record<string, string[]>,
): Score["po"] {
  const given = turns.flatMap(({ turn, po }) =>
    (po?.facts ?? []).map(({ id, asked }) => ({ id, asked, turn, requirements: reveals[id] ?? [] }))
  );
  return {
    facts: given.filter((fact, index) => given.findIndex(({ id }) => id === fact.id) === index),
    fallbacks: turns.filter((turn) => turn.po?.fallback).length,
  };
}
