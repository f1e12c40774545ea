import type { CallEvent, Thread, TimedEvent, ToolEvent } from "../store/agent_event.ts";
import { isCode, isProse } from "../languages/file_kinds.ts";
import type { TurnRequest } from "../store/ledger.ts";
import type { StageRules } from "../store/meta.ts";
import { inWorkCopy, sourceMatcher } from "../store/source_files.ts";
import { globMatcher } from "../system/globs.ts";
import { groupBy } from "../system/collections.ts";
import { type Activity, activityOf } from "./activities.ts";

export const NO_SKILL = "(none)";
export const COMPACTION = "(compaction)";
export const SIDE_CALLS = "(side calls)";
export const UNSKILLED_CODING = "implementation (no skill)";

/** A stage of the main conversation, or the subagents that it started. */
export interface Account {
  stage: string;
  subagent: boolean;
  /** Only for a call. */
  activity?: Activity;
}

/** Where the workflow stands, which carries over from turn to turn. */
export interface Position {
  skill: string;
  /** For each subagent's thread, the stage that started it. */
  threads: Record<string, string>;
}

export interface Attribution {
  position: Position;
  /** `afterTotal`: the call came after the CLI's last total, which therefore lacks it. */
  calls: (CallEvent & { account: Account; afterTotal: boolean })[];
  /** `target` is a skill's plain name, or a path relative to the work copy. */
  tools: (ToolEvent & { account: Account; ok: boolean })[];
  hooks: { account: Account; event: string; ok: boolean }[];
  spans: { account: Account; seconds: number }[];
}

export interface AttributionRules extends StageRules {
  workPath: string;
  /** The agent need not report its tools, so a call without any may have done anything. */
  mayHideTools?: boolean;
}

/** `superpowers:brainstorming` and `brainstorming` are one skill, however the pack is wired. */
export function plainSkill(name: string, rules: StageRules): string {
  const typed = name.replace(/^\//, "");
  const short = typed.slice(typed.indexOf(":") + 1);
  if (Object.hasOwn(rules.skill_packs, typed)) return typed;
  return Object.hasOwn(rules.skill_packs, short) ? short : typed;
}

interface Turn {
  request: TurnRequest;
  events: readonly TimedEvent[];
  /** Its length in seconds. */
  wall: number;
}

interface Context {
  position: Position;
  rules: AttributionRules;
}

/** What attributing an event needs to know about the events after it. */
interface Lookahead {
  failedTools: Set<string>;
  /** The calls that edited a source file. */
  codingCalls: Set<string>;
  /** The calls that read or edited code, or started a subagent that edited some. */
  buildingCalls: Set<string>;
  /** By call. */
  tools: Map<string, ToolEvent[]>;
  threadsWithCalls: Set<Thread>;
  lastTotalIndex: number;
}

/** A workflow may build in a second checkout, which it keeps in a dot-folder. */
function codingMatcher({ source, workPath }: AttributionRules): (target: string) => boolean {
  const isSource = sourceMatcher(source);
  return (target) => {
    const path = inWorkCopy(target, workPath);
    if (!path.startsWith(".")) return isSource(path);
    const tails = path.split("/").map((_, index, names) => names.slice(index + 1).join("/"));
    return tails.some((tail) => isCode(tail) && isSource(tail));
  };
}

function buildingCallsIn(tools: readonly ToolEvent[], rules: StageRules): Set<string> {
  const editsCode = (tool: ToolEvent): boolean =>
    activityOf([tool], rules.test_command) === "editing code";
  const codingThreads = new Set(tools.filter(editsCode).map(({ thread }) => thread));
  const builds = (tool: ToolEvent): boolean =>
    editsCode(tool) || codingThreads.has(tool.id) ||
    (tool.kind === "read" && tool.target !== "" && !isProse(tool.target));
  return new Set(tools.filter(builds).map(({ call }) => call));
}

function lookAhead(events: readonly TimedEvent[], rules: AttributionRules): Lookahead {
  const failedTools = new Set<string>();
  const threadsWithCalls = new Set<Thread>();
  for (const event of events) {
    if (event.type === "tool_result" && !event.ok) failedTools.add(event.id);
    if (event.type === "call") threadsWithCalls.add(event.thread);
  }
  const tools = events.filter((event) => event.type === "tool");
  const isCoding = codingMatcher(rules);
  const coding = tools.filter(({ id, kind, target }) =>
    kind === "edit" && !failedTools.has(id) && isCoding(target)
  );
  return {
    failedTools,
    codingCalls: new Set(coding.map(({ call }) => call)),
    buildingCalls: buildingCallsIn(tools, rules),
    tools: groupBy(tools, ({ call }) => call),
    threadsWithCalls,
    lastTotalIndex: events.findLastIndex((event) => event.type === "total"),
  };
}

function openingSkill({ command, resume }: TurnRequest, { position, rules }: Context): string {
  if (command) return plainSkill(command, rules);
  return resume ? position.skill : NO_SKILL;
}

/** Follows the stage in force through a turn's events. */
class StageTracker {
  readonly #rules: AttributionRules;
  readonly #ahead: Lookahead;
  readonly #threads: Position["threads"];
  #skill: string;
  #skillSince = 0;
  /** While a helper is in force: the skill that it hands the bill back to. */
  #caller: string | null = null;
  /** The skill in force was loaded in this turn, and nothing has been edited since. */
  #isFresh: boolean;
  readonly #calls = new Map<string, Attribution["calls"][number]>();
  readonly #tools: Attribution["tools"] = [];
  readonly #hooks: Attribution["hooks"] = [];
  readonly #spans: Attribution["spans"] = [];
  readonly #subagentTimes = new Map<string, { from: number; to: number }>();

  constructor({ request, events }: Turn, context: Context) {
    this.#rules = context.rules;
    this.#ahead = lookAhead(events, context.rules);
    this.#threads = { ...context.position.threads };
    this.#skill = openingSkill(request, context);
    this.#isFresh = Boolean(request.command);
  }

  add(event: TimedEvent, index: number): void {
    if ("thread" in event && event.thread !== null && !event.side) {
      const times = this.#subagentTimes.get(event.thread);
      if (times) times.to = event.at;
    }
    if (event.type === "call") this.#addCall(event, index);
    if (event.type === "tool") this.#addTool(event);
    if (event.type === "hook") {
      this.#hooks.push({ account: this.#accountOf(null), event: event.event, ok: event.ok });
    }
  }

  finish({ events, wall }: Turn): Attribution {
    this.#switchTo(this.#caller ?? this.#skill, Math.max(wall, this.#skillSince));
    this.#addSubagentSpans(events);
    return {
      tools: this.#tools,
      hooks: this.#hooks,
      spans: this.#spans,
      calls: [...this.#calls.values()],
      position: { skill: this.#skill, threads: this.#threads },
    };
  }

  #accountOf(thread: Thread): Account {
    if (thread === null) return { stage: this.#skill, subagent: false };
    return { stage: this.#threads[thread] ?? this.#skill, subagent: true };
  }

  #switchTo(skill: string, at: number): void {
    this.#spans.push({ account: this.#accountOf(null), seconds: at - this.#skillSince });
    this.#skill = skill;
    this.#skillSince = at;
  }

  /**
   * Skills have no end, and the CLIs record only which was loaded last. So the pack's manifest says
   * which are helpers. Without that, one is if a skill that has yet to do its own work loads it for
   * the same phase or, where no phase is known, names it.
   */
  #isHelper(skill: string, caller: string): boolean {
    const { helper_skills, skill_packs, design_skills, phases, named_skills } = this.#rules;
    const declared = helper_skills?.[skill_packs[skill]];
    if (declared) return declared.includes(skill);
    if (!this.#isFresh || design_skills.includes(caller) || phases[caller] !== phases[skill]) {
      return false;
    }
    return phases[skill] !== undefined || (named_skills?.[caller]?.includes(skill) ?? false);
  }

  #load(skill: string, at: number): void {
    const caller = this.#caller ?? this.#skill;
    this.#caller = this.#isHelper(skill, caller) ? caller : null;
    this.#isFresh ||= this.#caller === null;
    this.#switchTo(skill, at);
  }

  #handBack(at: number): void {
    if (this.#caller !== null) this.#switchTo(this.#caller, at);
    this.#caller = null;
  }

  #activityOf({ id, thread }: CallEvent): Activity {
    const { tools, threadsWithCalls } = this.#ahead;
    const own = tools.get(id) ?? [];
    // A skill with calls of its own ran as a subagent.
    if (thread !== null || own.some((tool) => threadsWithCalls.has(tool.id))) return "subagents";
    if (own.length === 0 && this.#rules.mayHideTools) return "unknown";
    return activityOf(own, this.#rules.test_command);
  }

  #startsCoding({ id, thread }: CallEvent): boolean {
    const isDesigning = this.#skill === NO_SKILL || this.#rules.design_skills.includes(this.#skill);
    return thread === null && isDesigning && this.#ahead.codingCalls.has(id);
  }

  /** A call can be reported several times. It stays in the stage of its first report. */
  #addCall(event: CallEvent & TimedEvent, index: number): void {
    const earlier = this.#calls.get(event.id);
    if (earlier?.final && !event.final) return;
    const isNewInMain = !earlier && event.thread === null;
    if (isNewInMain && this.#ahead.buildingCalls.has(event.id)) this.#handBack(event.at);
    // The call that writes the first code already counts as implementation.
    if (!earlier && this.#startsCoding(event)) this.#switchTo(UNSKILLED_CODING, event.at);
    const account: Account = event.compacts || event.aside
      ? { stage: event.compacts ? COMPACTION : SIDE_CALLS, subagent: false, activity: "overhead" }
      : earlier?.account ?? { ...this.#accountOf(event.thread), activity: this.#activityOf(event) };
    const afterTotal = earlier?.afterTotal ?? (index > this.#ahead.lastTotalIndex && !event.side);
    this.#calls.set(event.id, { ...event, account, afterTotal });
  }

  #targetOf({ kind, target }: ToolEvent, ok: boolean): string {
    if (kind === "skill" && ok) return plainSkill(target, this.#rules);
    return kind === "edit" ? inWorkCopy(target, this.#rules.workPath) : target;
  }

  #addTool(event: ToolEvent & TimedEvent): void {
    const ok = !this.#ahead.failedTools.has(event.id);
    const target = this.#targetOf(event, ok);
    const account = this.#calls.get(event.call)?.account ?? this.#accountOf(event.thread);
    this.#tools.push({ ...event, target, account, ok });

    if (event.kind === "subagent") {
      this.#startSubagent(event, target, this.#accountOf(event.thread).stage);
    }
    if (event.kind === "edit" && ok) this.#isFresh = false;
    if (event.kind !== "skill") return;
    // A skill with calls of its own ran as a subagent, and the main thread stays where it was.
    if (this.#ahead.threadsWithCalls.has(event.id)) this.#startSubagent(event, target, target);
    else if (ok && event.thread === null) this.#load(target, event.at);
  }

  /** The subagent is billed to `stage`, unless a pack gives its name a role. */
  #startSubagent({ id, at }: ToolEvent & TimedEvent, name: string, stage: string): void {
    const role = Object.entries(this.#rules.roles).find(([glob]) => globMatcher([glob])(name));
    this.#threads[id] = role?.[1] ?? stage;
    this.#subagentTimes.set(id, { from: at, to: at });
  }

  #addSubagentSpans(events: readonly TimedEvent[]): void {
    for (const event of events) {
      const times = event.type === "tool_result" && this.#subagentTimes.get(event.id);
      if (times) times.to = Math.max(times.to, event.at);
    }
    const { failedTools, threadsWithCalls } = this.#ahead;
    for (const [thread, { from, to }] of this.#subagentTimes) {
      const neverRan = failedTools.has(thread) && !threadsWithCalls.has(thread);
      if (!neverRan) this.#spans.push({ account: this.#accountOf(thread), seconds: to - from });
    }
  }
}

/** Gives every call, tool and second of a turn to the stage that was in force. */
export function attribute(turn: Turn, context: Context): Attribution {
  const tracker = new StageTracker(turn, context);
  turn.events.forEach((event, index) => tracker.add(event, index));
  return tracker.finish(turn);
}
