import { attribute } from "../../accounting/attribute.ts";
import { accountTurn, OPENING_STATE } from "../../accounting/ledger.ts";
import { summarizeSpending } from "../../accounting/summary.ts";
import { agentNamed } from "../../agents/registry.ts";
import type { Prices } from "../../bench/prices.ts";
import { ledgerRules } from "../../finalize/reaccount.ts";
import { readEvidence } from "../../runs/evidence.ts";
import { identityKey } from "../../runs/identity.ts";
import type { TurnRecord } from "../../runs/ledger.ts";
import type { Meta } from "../../runs/meta.ts";
import { readMeta, readScore } from "../../runs/run_folder.ts";
import { UsageError } from "../../system/errors.ts";
import { ATIF_VERSION, metricsOf, type Step, type Trajectory } from "./format.ts";
import { type ThreadStep, turnSteps } from "./turn_steps.ts";

function readSteps(
  folder: string,
  meta: Meta,
  prices: Prices,
): { steps: ThreadStep[]; turns: TurnRecord[] } {
  const rules = ledgerRules(meta, prices);
  const [steps, turns]: [ThreadStep[], TurnRecord[]] = [[], []];
  let state = OPENING_STATE;
  for (const evidence of readEvidence(folder, meta, { ...agentNamed(meta.agent), whole: true })) {
    const { record, state: next } = accountTurn(evidence, { state, rules });
    const { calls } = attribute({ ...evidence, wall: record.wall_s }, {
      position: state.position,
      rules,
    });
    steps.push(...turnSteps({ record, events: evidence.events, calls }, { rules, prices }));
    turns.push(record);
    state = next;
  }
  return { steps, turns };
}

/** A run as an ATIF trajectory, from its stored streams. Each subagent is a trajectory within it. */
export function runTrajectory(folder: string, prices: Prices): Trajectory {
  const [meta, score] = [readMeta(folder), readScore(folder)];
  const { steps, turns } = readSteps(folder, meta, prices);
  if (turns.length === 0) {
    throw new UsageError(`${folder} has no turn yet, so there is nothing to export.`);
  }
  const id = `${identityKey(meta)}-${Date.parse(meta.started_at)}`;
  const agent = {
    name: meta.agent,
    version: meta.conditions.agent_version,
    model_name: meta.model,
  };
  const trajectoryOf = (thread: string | null): Trajectory => ({
    schema_version: ATIF_VERSION,
    session_id: id,
    trajectory_id: thread ?? id,
    agent,
    steps: steps.filter((entry) => entry.thread === thread).map(({ step }, index) => ({
      step_id: index + 1,
      ...step,
    })),
  });
  const threads = new Set(steps.flatMap(({ thread }) => thread ?? []));
  for (
    const result of steps.flatMap(({ step }: { step: Step }) => step.observation?.results ?? [])
  ) {
    if (threads.has(result.source_call_id)) {
      result.subagent_trajectory_ref = [{
        trajectory_id: result.source_call_id,
      }];
    }
  }
  const main = trajectoryOf(null);
  const { tokens, usd, usd_is_lower_bound, usd_list, usd_po } = summarizeSpending(turns);
  const totals = metricsOf(tokens, usd);
  const { bench, task, config, arm, rep, tag, effort, rehearsal } = meta;
  return {
    ...main,
    notes: [
      ...rehearsal ? ["A rehearsal: the model was scripted and nothing was spent."] : [],
      "final_metrics include subagents and leave out the simulated product owner, whose answers are user steps.",
    ].join(" "),
    final_metrics: {
      total_prompt_tokens: totals.prompt_tokens,
      total_completion_tokens: totals.completion_tokens,
      total_cached_tokens: totals.cached_tokens,
      total_cost_usd: totals.cost_usd,
      total_steps: main.steps.length,
      extra: { ...totals.extra, usd_is_lower_bound, usd_list, usd_po },
    },
    subagent_trajectories: threads.size > 0 ? [...threads].map(trajectoryOf) : undefined,
    extra: {
      bench,
      task,
      config,
      arm,
      rep,
      tag,
      effort,
      rehearsal,
      status: score?.status ?? null,
      passed: score?.passed ?? null,
    },
  };
}
