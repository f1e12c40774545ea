import { type Attribution, NO_SKILL } from "../../accounting/attribute.ts";
import { tidy } from "../../accounting/money.ts";
import { stageWith } from "../../accounting/stages.ts";
import type { Prices } from "../../bench/prices.ts";
import { likelyTariffs, priceCall } from "../../accounting/tariff.ts";
import type { Thread, TimedEvent } from "../../store/agent_event.ts";
import { sumTokens, totalTokens } from "../../system/tokens.ts";
import type { TurnRecord } from "../../store/ledger.ts";
import type { StageRules } from "../../store/meta.ts";
import { type AtifStep, metricsOf, type ToolResult } from "./format.ts";

export interface Turn {
  record: TurnRecord;
  events: readonly TimedEvent[];
  calls: Attribution["calls"];
}

export interface ThreadStep {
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
export function turnSteps(turn: Turn, pricing: Pricing): ThreadStep[] {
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
