import { attribute, type Attribution, NO_SKILL } from "../../accounting/attribute.ts";
import { accountTurn, OPENING_STATE } from "../../accounting/ledger.ts";
import { tidy } from "../../accounting/money.ts";
import { stageWith } from "../../accounting/stages.ts";
import { summarizeSpending } from "../../accounting/summary.ts";
import { likelyTariffs, priceCall } from "../../accounting/tariff.ts";
import { agentNamed } from "../../agents/registry.ts";
import type { Prices } from "../../bench/prices.ts";
import { ledgerRules } from "../../finalize/reaccount.ts";
import type { Thread, TimedEvent } from "../../store/agent_event.ts";
import { identityKey } from "../../store/identity.ts";
import type { TurnRecord } from "../../store/ledger.ts";
import type { StageRules } from "../../store/meta.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { UsageError } from "../../system/errors.ts";
import { sumTokens, type Tokens, totalTokens } from "../../system/tokens.ts";

// The part of the Agent Trajectory Interchange Format that we write.
// Its readers refuse unknown keys outside `extra`.

const ATIF_VERSION = "ATIF-v1.7";

type Extra = Record<string, unknown>;

interface AtifMetrics {
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cost_usd?: number;
  extra: Extra;
}

interface ToolResult {
  source_call_id: string;
  content?: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
  extra?: Extra;
}

/** Steps are numbered when their trajectory is whole. */
interface AtifStep {
  timestamp?: string;
  source: "system" | "user" | "agent";
  message: string;
  model_name?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Extra }[];
  observation?: { results: ToolResult[] };
  metrics?: AtifMetrics;
  llm_call_count?: number;
  extra: Extra;
}

interface Trajectory {
  schema_version: typeof ATIF_VERSION;
  session_id: string;
  trajectory_id: string;
  agent: { name: string; version: string; model_name?: string };
  steps: (AtifStep & { step_id: number })[];
  notes?: string;
  final_metrics?: {
    total_prompt_tokens: number;
    total_completion_tokens: number;
    total_cached_tokens: number;
    total_cost_usd?: number;
    total_steps: number;
    extra: Extra;
  };
  subagent_trajectories?: Trajectory[];
  extra?: Extra;
}

/**
 * Our token counts do not overlap, but ATIF's do: `prompt_tokens` is all input,
 * and `cached_tokens` is the part of it that was read from the cache.
 */
function metricsOf(tokens: Tokens, usd: number | null): AtifMetrics {
  const written = tokens.cache_write + tokens.cache_write_1h;
  return {
    prompt_tokens: tokens.input + tokens.cache_read + written,
    completion_tokens: tokens.output,
    cached_tokens: tokens.cache_read,
    cost_usd: usd ?? undefined,
    extra: { cache_creation_input_tokens: written },
  };
}

interface Turn {
  record: TurnRecord;
  events: readonly TimedEvent[];
  calls: Attribution["calls"];
}

interface ThreadStep {
  thread: Thread;
  step: AtifStep;
}

interface Pricing {
  rules: StageRules;
  prices: Prices;
}

type EventOf<Type> = Extract<TimedEvent, { type: Type }>;

/** A call's size beside the others of its stage: its price if that is known, else its tokens. */
function weightOf(call: Attribution["calls"][number], prices: Prices): number {
  const [tariff = null] = likelyTariffs(prices, call.model);
  const weight = call.usd ?? priceCall(call, tariff) ?? totalTokens(call.tokens);
  return weight || Number.EPSILON;
}

/** By call id: its model, tokens and stage, and its share of what the turn billed to that stage. */
function describeCalls({ record, calls }: Turn, pricing: Pricing): Map<string, Partial<AtifStep>> {
  const stageWeights = new Map<string, number>();
  const weighed = calls.map((call) => {
    const { stage, phase } = stageWith(call.account, pricing.rules, {});
    const weight = weightOf(call, pricing.prices);
    stageWeights.set(stage, (stageWeights.get(stage) ?? 0) + weight);
    return { call, weight, stage, phase };
  });
  return new Map(weighed.map(({ call, weight, stage, phase }) => {
    const billed = record.segments.find((segment) => segment.stage === stage)?.usd;
    const usd = billed === null ? null : tidy((billed ?? 0) * weight / stageWeights.get(stage)!);
    const metrics = metricsOf(call.tokens, usd);
    if (!call.final) metrics.extra.tokens_are_lower_bound = true;
    const step = { model_name: call.model, metrics, llm_call_count: 1, extra: { stage, phase } };
    return [call.id, step];
  }));
}

function argumentsOf(input: unknown): Record<string, unknown> {
  return typeof input === "object" && !Array.isArray(input) ? { ...input } : { input };
}

/** Collects a turn's steps as its events go by. */
class StepList {
  readonly steps: ThreadStep[] = [];
  readonly #stepsByCall = new Map<string, AtifStep>();
  readonly #resultsByTool = new Map<string, ToolResult>();

  constructor(
    private readonly record: TurnRecord,
    private readonly calls: ReadonlyMap<string, Partial<AtifStep>>,
  ) {}

  /** `at` is in seconds since the turn began. */
  add(thread: Thread, at: number, fields: Partial<AtifStep>): AtifStep {
    const { record } = this;
    const step: AtifStep = {
      timestamp: new Date(Date.parse(record.started_at) + at * 1000).toISOString(),
      source: "agent",
      message: "",
      ...fields,
      extra: {
        stage: this.#lastIn(thread)?.extra.stage ?? NO_SKILL,
        flow_stage: record.stage,
        turn: record.turn,
        milestone: record.milestone,
        ...fields.extra,
      },
    };
    this.steps.push({ thread, step });
    return step;
  }

  addEvent(event: TimedEvent): void {
    if (event.type === "call") this.#stepOfCall(event.id, event);
    if (event.type === "text") this.#addText(event);
    if (event.type === "tool") this.#addTool(event);
    if (event.type === "tool_result") this.#addToolResult(event);
    if (event.type === "compaction") {
      this.add(null, event.at, { source: "system", message: "The context was compacted." });
    }
  }

  #lastIn(thread: Thread): AtifStep | undefined {
    return this.steps.findLast((earlier) => earlier.thread === thread)?.step;
  }

  #stepOfCall(id: string, { thread, at }: { thread: Thread; at: number }): AtifStep {
    const step = this.#stepsByCall.get(id) ?? this.add(thread, at, this.calls.get(id) ?? {});
    this.#stepsByCall.set(id, step);
    return step;
  }

  #addText({ thread, at, text }: EventOf<"text">): void {
    const last = this.#lastIn(thread);
    // Once a call's tools have answered, the call is over, and more text starts a new step.
    const isAnswered = last?.observation?.results.some(({ extra }) => extra);
    const step = last?.source === "agent" && !isAnswered ? last : this.add(thread, at, {});
    step.message = [step.message, text].filter(Boolean).join("\n\n");
  }

  #addTool(event: EventOf<"tool">): void {
    if (this.#resultsByTool.has(event.id)) return;
    const result = { source_call_id: event.id };
    this.#resultsByTool.set(event.id, result);
    const step = this.#stepOfCall(event.call, event);
    step.tool_calls ??= [];
    step.tool_calls.push({
      tool_call_id: event.id,
      function_name: event.name,
      arguments: argumentsOf(event.input),
    });
    step.observation ??= { results: [] };
    step.observation.results.push(result);
  }

  #addToolResult({ id, text, ok }: EventOf<"tool_result">): void {
    const result = this.#resultsByTool.get(id);
    if (!result) return;
    result.content = text;
    result.extra = { is_error: !ok };
  }
}

/** A turn's prompt, then a step for each model call with its text, tool calls and results. */
function turnSteps(turn: Turn, pricing: Pricing): ThreadStep[] {
  const { record, events } = turn;
  const calls = describeCalls(turn, pricing);
  const list = new StepList(record, calls);
  list.add(null, 0, {
    source: "user",
    message: record.prompt,
    extra: { stage: record.segments[0]?.stage ?? NO_SKILL, from: record.source },
  });
  for (const event of events) list.addEvent(event);

  // Spend that no call explains gets a step of its own, so that the steps sum to the total.
  const stagesWithCalls = new Set([...calls.values()].map(({ extra }) => extra?.stage));
  for (const { stage, phase, usd, tokens, models } of record.segments) {
    if (stagesWithCalls.has(stage) || (!usd && tokens === 0)) continue;
    list.add(null, record.wall_s, {
      metrics: metricsOf(sumTokens(Object.values(models)), usd),
      extra: { stage, phase, billed_without_a_call: true },
    });
  }
  return list.steps;
}

const REHEARSAL_NOTE = "A rehearsal: the model was scripted and nothing was spent.";
const TOTALS_NOTE = "final_metrics include subagents and leave out the simulated product owner, " +
  "whose answers are user steps.";

function readSteps(run: StoredRun, prices: Prices): { steps: ThreadStep[]; turns: TurnRecord[] } {
  const rules = ledgerRules(run.meta, prices);
  const steps: ThreadStep[] = [];
  const turns: TurnRecord[] = [];
  let state = OPENING_STATE;
  for (const evidence of run.readEvidence({ ...agentNamed(run.meta.agent), whole: true })) {
    const { request, events } = evidence;
    const { record, state: next } = accountTurn(evidence, { state, rules });
    const turn = { request, events, wall: record.wall_s };
    const { calls } = attribute(turn, { position: state.position, rules });
    steps.push(...turnSteps({ record, events, calls }, { rules, prices }));
    turns.push(record);
    state = next;
  }
  return { steps, turns };
}

/** A subagent's thread has the id of the tool call that started it. */
function linkSubagents(steps: readonly ThreadStep[], threads: ReadonlySet<string>): void {
  for (const result of steps.flatMap(({ step }) => step.observation?.results ?? [])) {
    const id = result.source_call_id;
    if (threads.has(id)) result.subagent_trajectory_ref = [{ trajectory_id: id }];
  }
}

function finalMetrics(turns: readonly TurnRecord[], steps: number): Trajectory["final_metrics"] {
  const { tokens, usd, usd_is_lower_bound, usd_list, usd_po } = summarizeSpending(turns);
  const totals = metricsOf(tokens, usd);
  return {
    total_prompt_tokens: totals.prompt_tokens,
    total_completion_tokens: totals.completion_tokens,
    total_cached_tokens: totals.cached_tokens,
    total_cost_usd: totals.cost_usd,
    total_steps: steps,
    extra: { ...totals.extra, usd_is_lower_bound, usd_list, usd_po },
  };
}

/** A run as an ATIF trajectory, from its stored streams. Each subagent is a trajectory in it. */
export function runTrajectory(run: StoredRun, prices: Prices): Trajectory {
  const { meta } = run;
  const score = run.readScore();
  const { steps, turns } = readSteps(run, prices);
  if (turns.length === 0) {
    throw new UsageError(`${run.folder} has no turn yet, so there is nothing to export.`);
  }
  const subagents = new Set(steps.flatMap(({ thread }) => thread ?? []));
  linkSubagents(steps, subagents);

  const id = `${identityKey(meta)}-${Date.parse(meta.started_at)}`;
  const trajectoryOf = (thread: string | null): Trajectory => ({
    schema_version: ATIF_VERSION,
    session_id: id,
    trajectory_id: thread ?? id,
    agent: { name: meta.agent, version: meta.conditions.agent_version, model_name: meta.model },
    steps: steps
      .filter((entry) => entry.thread === thread)
      .map(({ step }, index) => ({ step_id: index + 1, ...step })),
  });
  const main = trajectoryOf(null);
  return {
    ...main,
    notes: meta.rehearsal ? `${REHEARSAL_NOTE} ${TOTALS_NOTE}` : TOTALS_NOTE,
    final_metrics: finalMetrics(turns, main.steps.length),
    subagent_trajectories: subagents.size > 0 ? [...subagents].map(trajectoryOf) : undefined,
    extra: {
      bench: meta.bench,
      task: meta.task,
      config: meta.config,
      arm: meta.arm,
      rep: meta.rep,
      tag: meta.tag,
      effort: meta.effort,
      rehearsal: meta.rehearsal,
      status: score?.status ?? null,
      passed: score?.passed ?? null,
    },
  };
}
