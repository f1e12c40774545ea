import type { Prices } from "../bench/prices.ts";
import type { EndEvent, TimedEvent } from "../events/agent_event.ts";
import { totalTokens } from "../events/tokens.ts";
import type { TurnEvidence } from "../runs/evidence.ts";
import type { Stage, TurnRecord } from "../runs/ledger.ts";
import {
  attribute,
  type AttributionRules,
  NO_SKILL,
  plainSkill,
  type Position,
} from "./attribute.ts";
import { type Billed, billTurn } from "./bill.ts";
import { sumKnown } from "./money.ts";
import type { Charge } from "./split_model.ts";
import { mergeStages, seconds, stageWith, sumStages } from "./stages.ts";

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

/** The result line that counts. Ending a CLI that lingers after its answer adds one that does not. */
export function finalEnd(
  events: readonly TimedEvent[],
  stopped: string | null,
): EndEvent | undefined {
  const ends = events.filter((event): event is EndEvent & TimedEvent => event.type === "end");
  return stopped === "lingering"
    ? ends.findLast((end) => end.ending !== "interrupted")
    : ends.at(-1);
}

/** One turn's evidence in, its line of turns.jsonl out. */
export function accountTurn(
  evidence: TurnEvidence,
  context: { state: LedgerState; rules: LedgerRules },
): { record: TurnRecord; state: LedgerState } {
  const { request, events, exit } = evidence;
  const { rules, state } = context;
  const wall = exit?.wall_s ?? events.at(-1)?.at ?? 0;
  const { calls, tools, hooks, spans, position } = attribute({ request, events, wall }, {
    position: state.position,
    rules,
  });
  const reported = events.findLast((event) => event.type === "init" || event.type === "total");
  const session = reported && "session" in reported ? reported.session : request.resume;
  const bill = billTurn({ events, calls }, {
    billed: request.resume === null ? OPENING_STATE.billed : state.billed,
    prices: rules.prices,
  });
  const stopped = exit?.stopped ?? null;
  const end = finalEnd(events, stopped);
  const denials = end?.denials ?? [];
  const typed = request.command === null ? [] : [plainSkill(request.command, rules)];

  const segments = mergeStages([
    ...spans.map((span) => stageWith(span.account, rules, { wall_s: span.seconds })),
    ...typed.map((skill) =>
      stageWith({ stage: skill, subagent: false }, rules, { skills: [skill] })
    ),
    ...bill.charges.map((charge) => chargeStage(charge, rules)),
    ...hooks.map((hook) => stageWith(hook.account, rules, { hooks: [hook.event] })),
    ...tools.map((tool) =>
      stageWith(tool.account, rules, {
        tools: { [tool.name]: 1 },
        skills: tool.kind === "skill" && tool.ok ? [tool.target] : [],
        files: tool.kind === "edit" && tool.ok ? [tool.target] : [],
        denials: denials.filter((denial) => denial.id === tool.id).length,
      })
    ),
  ]);
  const sum = sumStages(segments);
  const known = sumKnown(bill.charges.map((charge) => charge.usd));
  const skillCalls = [
    ...typed.map((skill) => ({ skill, resolved: true })),
    ...tools.filter((tool) => tool.kind === "skill").map((tool) => ({
      skill: tool.target,
      resolved: tool.ok,
    })),
  ];
  const lastText = events.findLast((event) => event.type === "text" && event.thread === null);
  // Work that ends in the background draws a further answer, and a question may be in the first.
  const answers = new Set(
    events.flatMap((event) => event.type === "end" && event.ending === "done" && event.text || []),
  );
  const record: TurnRecord = {
    ...request,
    session,
    ending: stopped !== null && stopped !== "lingering" ? stopped : end?.ending ?? "cut_off",
    text: end?.ending === "done" && answers.size > 0
      ? [...answers].join("\n\n")
      : lastText?.type === "text"
      ? lastText.text
      : "",
    wall_s: seconds(wall),
    usd: sum.usd ?? (bill.lowerBound && known > 0 ? known : null),
    usd_is_lower_bound: bill.lowerBound,
    usd_list: sum.usd_list,
    tokens: sum.tokens,
    models: sum.models,
    segments,
    tools: sum.tools,
    skills: skillCalls.map((call) => ({
      ...call,
      pack: call.resolved && Object.hasOwn(rules.skill_packs, call.skill)
        ? rules.skill_packs[call.skill]
        : null,
    })),
    hooks: hooks.map(({ event, ok }) => ({ event, ok })),
    files: [...new Set([...sum.files, ...exit?.edited ?? []])],
    denials: denials.map(({ tool, target }) => ({ tool, target })),
    pricing_check: bill.check,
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
