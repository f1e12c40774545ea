import { type Attribution, NO_SKILL } from "../../accounting/attribute.ts";
import { tidy } from "../../accounting/money.ts";
import { stageWith } from "../../accounting/stages.ts";
import type { Prices } from "../../bench/prices.ts";
import { likelyTariffs, priceCall } from "../../bench/tariff.ts";
import type { Thread, TimedEvent } from "../../events/agent_event.ts";
import { sumTokens, totalTokens } from "../../events/tokens.ts";
import type { TurnRecord } from "../../runs/ledger.ts";
import type { StageRules } from "../../runs/meta.ts";
import { metricsOf, type Step, type ToolResult } from "./format.ts";

export interface Turn {
  record: TurnRecord;
  events: readonly TimedEvent[];
  calls: Attribution["calls"];
}

export interface ThreadStep {
  thread: Thread;
  step: Step;
}

/** Each call's model, tokens and stage, and its share of what the ledger bills to that stage in this turn. */
function callFacts(
  { record, calls }: Turn,
  context: { rules: StageRules; prices: Prices },
): Map<string, Partial<Step>> {
  const weighed = calls.map((call) => {
    const [tariff = null] = likelyTariffs(context.prices, call.model);
    const weight = call.usd ?? priceCall(call, tariff) ?? totalTokens(call.tokens);
    return {
      call,
      weight: weight || Number.EPSILON,
      ...stageWith(call.account, context.rules, {}),
    };
  });
  return new Map(weighed.map(({ call, weight, stage, phase }) => {
    const billed = record.segments.find((segment) => segment.stage === stage)?.usd;
    const whole = weighed.reduce(
      (sum, other) => sum + (other.stage === stage ? other.weight : 0),
      0,
    );
    const metrics = metricsOf(
      call.tokens,
      billed === null ? null : tidy((billed ?? 0) * weight / whole),
    );
    if (!call.final) metrics.extra.tokens_are_lower_bound = true;
    return [call.id, {
      model_name: call.model,
      metrics,
      llm_call_count: 1,
      extra: { stage, phase },
    }];
  }));
}

function argumentsOf(input: unknown): Record<string, unknown> {
  return typeof input === "object" && !Array.isArray(input) ? { ...input } : { input };
}

/** A turn's prompt, then a step for each model call with its text, its tool calls and their results. */
export function turnSteps(
  turn: Turn,
  context: { rules: StageRules; prices: Prices },
): ThreadStep[] {
  const { record, events } = turn;
  const facts = callFacts(turn, context);
  const steps: ThreadStep[] = [];
  const add = (thread: Thread, at: number, part: Partial<Step>): Step => {
    const timestamp = new Date(Date.parse(record.started_at) + at * 1000).toISOString();
    const stage = steps.findLast((earlier) => earlier.thread === thread)?.step.extra.stage ??
      NO_SKILL;
    const extra = {
      stage,
      flow_stage: record.stage,
      turn: record.turn,
      milestone: record.milestone,
      ...part.extra,
    };
    steps.push({ thread, step: { timestamp, source: "agent", message: "", ...part, extra } });
    return (steps.at(-1) as ThreadStep).step;
  };
  const byCall = new Map<string, Step>();
  const stepOf = (call: string, { thread, at }: { thread: Thread; at: number }): Step =>
    byCall.get(call) ?? byCall.set(call, add(thread, at, facts.get(call) ?? {})).get(call) as Step;
  const results = new Map<string, ToolResult>();

  const opening = record.segments[0]?.stage ?? NO_SKILL;
  add(null, 0, {
    source: "user",
    message: record.prompt,
    extra: { stage: opening, from: record.source },
  });
  for (const event of events) {
    if (event.type === "call") stepOf(event.id, event);
    if (event.type === "compaction") {
      add(null, event.at, { source: "system", message: "The context was compacted." });
    }
    if (event.type === "text") {
      const last = steps.findLast(({ thread }) => thread === event.thread)?.step;
      // Once a call's tools have answered, it is over.
      const isOpen = last?.source === "agent" &&
        !last.observation?.results.some(({ extra }) => extra);
      const step = isOpen ? last : add(event.thread, event.at, {});
      step.message = [step.message, event.text].filter(Boolean).join("\n\n");
    }
    if (event.type === "tool" && !results.has(event.id)) {
      const step = stepOf(event.call, event);
      const result = { source_call_id: event.id };
      results.set(event.id, result);
      (step.tool_calls ??= []).push({
        tool_call_id: event.id,
        function_name: event.name,
        arguments: argumentsOf(event.input),
      });
      (step.observation ??= { results: [] }).results.push(result);
    }
    if (event.type === "tool_result") {
      Object.assign(results.get(event.id) ?? {}, {
        content: event.text,
        extra: { is_error: !event.ok },
      });
    }
  }
  const seen = [...facts.values()].map(({ extra }) => extra?.stage);
  for (const { stage, phase, usd, tokens, models } of record.segments) {
    if (seen.includes(stage) || (!usd && tokens === 0)) continue;
    const metrics = metricsOf(sumTokens(Object.values(models)), usd);
    add(null, record.wall_s, { metrics, extra: { stage, phase, billed_without_a_call: true } });
  }
  return steps;
}
