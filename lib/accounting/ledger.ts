import type { Prices } from "../bench/prices.ts";
import type { EndEvent, TimedEvent } from "../store/agent_event.ts";
import { totalTokens } from "../system/tokens.ts";
import type { TurnEvidence } from "../store/evidence.ts";
import type { MeterCheck, Stage, TurnRecord, TurnRequest } from "../store/ledger.ts";
import {
  attribute,
  type Attribution,
  type AttributionRules,
  NO_SKILL,
  plainSkill,
  type Position,
} from "./attribute.ts";
import { type Bill, type Billed, billTurn } from "./bill.ts";
import { holdToMeter } from "./hold_to_meter.ts";
import { sumKnown } from "./money.ts";
import type { Charge } from "./split_model.ts";
import { mergeActivities, mergeStages, seconds, stageWith, sumStages } from "./stages.ts";

export interface LedgerRules extends AttributionRules {
  prices: Prices;
}

/** All that a turn's record needs from the turns before it. */
export interface LedgerState {
  position: Position;
  session: string | null;
  billed: Billed;
}

export const OPENING_STATE: LedgerState = {
  position: { skill: NO_SKILL, threads: {} },
  session: null,
  billed: { estimated: [] },
};

function chargeStage(charge: Charge, rules: LedgerRules): Stage {
  const counted = totalTokens(charge.tokens) > 0;
  return stageWith(charge.account, rules, {
    usd: charge.usd,
    usd_list: charge.usdList,
    models: counted ? { [charge.model]: charge.tokens } : {},
  });
}

/** How the turn ended. Stopping a CLI that lingers after its answer is no interruption. */
export function finalEnd(
  events: readonly TimedEvent[],
  stopped: string | null,
): EndEvent | undefined {
  const ends = events.filter((event): event is EndEvent & TimedEvent => event.type === "end");
  return stopped === "lingering"
    ? ends.findLast((end) => end.ending !== "interrupted")
    : ends.at(-1);
}

/** The skill that the prompt calls as a slash command, if any. */
function typedSkills({ command }: TurnRequest, rules: LedgerRules): string[] {
  return command === null ? [] : [plainSkill(command, rules)];
}

function toolStage(
  tool: Attribution["tools"][number],
  end: EndEvent | undefined,
  rules: LedgerRules,
): Stage {
  return stageWith(tool.account, rules, {
    tools: { [tool.name]: 1 },
    skills: tool.kind === "skill" && tool.ok ? [tool.target] : [],
    files: tool.kind === "edit" && tool.ok ? [tool.target] : [],
    denials: (end?.denials ?? []).filter((denial) => denial.id === tool.id).length,
  });
}

function skillCalls(
  typed: readonly string[],
  tools: Attribution["tools"],
  { skill_packs: packs }: LedgerRules,
): TurnRecord["skills"] {
  const skillCall = (skill: string, resolved: boolean): TurnRecord["skills"][number] => ({
    skill,
    resolved,
    pack: resolved && Object.hasOwn(packs, skill) ? packs[skill] : null,
  });
  return [
    ...typed.map((skill) => skillCall(skill, true)),
    ...tools.filter((tool) => tool.kind === "skill").map(({ target, ok }) => skillCall(target, ok)),
  ];
}

/** What the worker said last. */
function closingText(events: readonly TimedEvent[], end: EndEvent | undefined): string {
  // Background work can make the worker send several closing messages. Any may hold a question.
  const answers = new Set<string>();
  for (const event of events) {
    if (event.type === "end" && event.ending === "done" && event.text) answers.add(event.text);
  }
  if (end?.ending === "done" && answers.size > 0) return [...answers].join("\n\n");
  const last = events.findLast((event) => event.type === "text" && event.thread === null);
  return last?.type === "text" ? last.text : "";
}

function sessionOf({ events, request }: TurnEvidence): string | null {
  const latest = events.findLast((event) => event.type === "init" || event.type === "total");
  return latest && "session" in latest ? latest.session : request.resume;
}

/** For a turn in which some charge is unknown: the known ones can still serve as a lower bound. */
function lowerBoundOf({ charges, lowerBound }: Bill): number | null {
  const known = sumKnown(charges.map((charge) => charge.usd));
  return lowerBound && known > 0 ? known : null;
}

/** Makes a turn's line of turns.jsonl from its evidence. */
export function accountTurn(
  evidence: TurnEvidence,
  context: { state: LedgerState; rules: LedgerRules },
): { record: TurnRecord; state: LedgerState } {
  const { request, events, exit } = evidence;
  const { rules, state } = context;
  const wall = exit?.wall_s ?? events.at(-1)?.at ?? 0;
  const attribution = attribute({ request, events, wall }, { position: state.position, rules });
  const { calls, tools, hooks, spans, position } = attribution;
  const billedBefore = request.resume === null ? OPENING_STATE.billed : state.billed;
  const { prices } = rules;
  const reported = billTurn({ events, calls }, { billed: billedBefore, prices });
  const bill: Bill & { meter?: MeterCheck } = evidence.calls
    ? holdToMeter(reported, { shown: calls, metered: evidence.calls, prices })
    : { ...reported, meter: request.metered === false ? "unmetered" : undefined };
  const session = sessionOf(evidence);
  const stopped = exit?.stopped ?? null;
  const end = finalEnd(events, stopped);
  const typed = typedSkills(request, rules);

  const segments = mergeStages([
    ...spans.map((span) => stageWith(span.account, rules, { wall_s: span.seconds })),
    ...typed.map((stage) => stageWith({ stage, subagent: false }, rules, { skills: [stage] })),
    ...bill.charges.map((charge) => chargeStage(charge, rules)),
    ...hooks.map((hook) => stageWith(hook.account, rules, { hooks: [hook.event] })),
    ...tools.map((tool) => toolStage(tool, end, rules)),
  ]);
  const total = sumStages(segments);
  const wasStopped = stopped !== null && stopped !== "lingering";
  const record: TurnRecord = {
    ...request,
    session,
    ending: wasStopped ? stopped : end?.ending ?? "cut_off",
    text: closingText(events, end),
    wall_s: seconds(wall),
    usd: total.usd ?? lowerBoundOf(bill),
    // If flowbench was killed, the last calls may be missing from the evidence.
    usd_is_lower_bound: bill.lowerBound || (exit === null && reported.lowerBound),
    usd_list: total.usd_list,
    tokens: total.tokens,
    models: total.models,
    segments,
    activities: mergeActivities(bill.charges.map(({ account, usd, usdList }) => (
      { activity: account.activity ?? "overhead", usd, usd_list: usdList }
    ))),
    tools: total.tools,
    skills: skillCalls(typed, tools, rules),
    hooks: hooks.map(({ event, ok }) => ({ event, ok })),
    files: [...new Set([...total.files, ...exit?.edited ?? []])],
    denials: (end?.denials ?? []).map(({ tool, target }) => ({ tool, target })),
    pricing_check: bill.check,
    ...bill.meter && { meter: bill.meter },
    unreadable_lines: evidence.unreadable,
    po: evidence.po,
    milestone: evidence.milestone,
  };
  return { record, state: { position, session, billed: bill.billed } };
}

export function accountRun(turns: Iterable<TurnEvidence>, rules: LedgerRules): TurnRecord[] {
  const records = [];
  let state = OPENING_STATE;
  for (const evidence of turns) {
    const accounted = accountTurn(evidence, { state, rules });
    records.push(accounted.record);
    state = accounted.state;
  }
  return records;
}
