import type { CallEvent, TimedEvent, ToolEvent } from "../events/agent_event.ts";
import type { TurnRequest } from "../runs/ledger.ts";
import type { StageRules } from "../runs/meta.ts";
import { inWorkCopy, sourceMatcher } from "../runs/source_files.ts";
import { globMatcher } from "../system/globs.ts";

export const NO_SKILL = "(none)";
export const COMPACTION = "(compaction)";
export const UNSKILLED_CODING = "implementation (no skill)";

/** A stage of the main conversation, or the subagents that it started. */
export interface Account {
  stage: string;
  subagent: boolean;
}

/** What carries over from turn to turn. */
export interface Position {
  skill: string;
  /** A subagent's thread, to the stage that started it. */
  threads: Record<string, string>;
}

export interface Attribution {
  position: Position;
  calls: (CallEvent & { account: Account; afterTotal: boolean })[];
  /** `target` is a skill's plain name, or a path relative to the work copy. */
  tools: (ToolEvent & { account: Account; ok: boolean })[];
  hooks: { account: Account; event: string; ok: boolean }[];
  spans: { account: Account; seconds: number }[];
}

export interface AttributionRules extends StageRules {
  workPath: string;
}

/** `superpowers:brainstorming` and `brainstorming` are one skill, whichever way the pack is wired. */
export function plainSkill(name: string, rules: StageRules): string {
  const typed = name.replace(/^\//, "");
  const short = typed.slice(typed.indexOf(":") + 1);
  return !Object.hasOwn(rules.skill_packs, typed) && Object.hasOwn(rules.skill_packs, short)
    ? short
    : typed;
}

/** Gives every call, tool and second of a turn to the stage that was in force. */
export function attribute(
  turn: { request: TurnRequest; events: readonly TimedEvent[]; wall: number },
  context: { position: Position; rules: AttributionRules },
): Attribution {
  const { request, events } = turn;
  const { rules } = context;
  const isSource = sourceMatcher(rules.source);
  const failed = new Set(
    events.flatMap((event) => event.type === "tool_result" && !event.ok ? [event.id] : []),
  );
  const codingCalls = new Set(
    events.flatMap((event) =>
      event.type === "tool" && event.kind === "edit" && !failed.has(event.id) &&
        isSource(inWorkCopy(event.target, rules.workPath))
        ? [event.call]
        : []
    ),
  );
  const active = new Set(events.flatMap((event) => event.type === "call" ? [event.thread] : []));
  const lastTotal = events.findLastIndex((event) => event.type === "total");
  const threads = { ...context.position.threads };
  let skill = request.command
    ? plainSkill(request.command, rules)
    : request.resume
    ? context.position.skill
    : NO_SKILL;
  let since = 0;
  const calls = new Map<string, Attribution["calls"][number]>();
  const result: Omit<Attribution, "position" | "calls"> = { tools: [], hooks: [], spans: [] };
  const threadTimes = new Map<string, { from: number; to: number }>();

  const accountOf = (thread: string | null): Account =>
    thread === null
      ? { stage: skill, subagent: false }
      : { stage: threads[thread] ?? skill, subagent: true };
  const switchTo = (next: string, at: number): void => {
    result.spans.push({ account: accountOf(null), seconds: at - since });
    [skill, since] = [next, at];
  };

  events.forEach((event, index) => {
    const times = "thread" in event && event.thread !== null && !event.side &&
      threadTimes.get(event.thread);
    if (times) times.to = event.at;
    if (event.type === "hook") {
      result.hooks.push({ account: accountOf(null), event: event.event, ok: event.ok });
    }
    if (event.type === "call") {
      const earlier = calls.get(event.id);
      // The call that writes the first code is already implementation; one that loads a skill is not yet that skill.
      const designing = skill === NO_SKILL || rules.design_skills.includes(skill);
      if (!earlier && event.thread === null && designing && codingCalls.has(event.id)) {
        switchTo(UNSKILLED_CODING, event.at);
      }
      const place = earlier ??
        { account: accountOf(event.thread), afterTotal: index > lastTotal && !event.side };
      if (event.final || !earlier?.final) {
        const account = event.compacts ? { stage: COMPACTION, subagent: false } : place.account;
        calls.set(event.id, { ...event, account, afterTotal: place.afterTotal });
      }
    }
    if (event.type !== "tool") return;
    const ok = !failed.has(event.id);
    const target = event.kind === "skill" && ok
      ? plainSkill(event.target, rules)
      : event.kind === "edit"
      ? inWorkCopy(event.target, rules.workPath)
      : event.target;
    const account = calls.get(event.call)?.account ?? accountOf(event.thread);
    result.tools.push({ ...event, target, account, ok });
    // A skill with calls of its own was forked: it ran as a subagent, and the main thread stays where it was.
    const isFork = event.kind === "skill" && active.has(event.id);
    if (event.kind === "skill" && ok && event.thread === null && !isFork) {
      switchTo(target, event.at);
    }
    if (event.kind === "subagent" || isFork) {
      const role = Object.entries(rules.roles).find(([glob]) => globMatcher([glob])(target));
      threads[event.id] = role?.[1] ?? (isFork ? target : accountOf(event.thread).stage);
      threadTimes.set(event.id, { from: event.at, to: event.at });
    }
  });

  switchTo(skill, Math.max(turn.wall, since));
  for (const event of events) {
    const times = event.type === "tool_result" && threadTimes.get(event.id);
    if (times) times.to = Math.max(times.to, event.at);
  }
  for (const [thread, { from, to }] of threadTimes) {
    if (!failed.has(thread) || active.has(thread)) {
      result.spans.push({ account: accountOf(thread), seconds: to - from });
    }
  }
  return { ...result, calls: [...calls.values()], position: { skill, threads } };
}
