import { attribute } from "../../accounting/attribute.ts";
import { accountTurn, OPENING_STATE } from "../../accounting/ledger.ts";
import { summarizeSpending } from "../../accounting/summary.ts";
import { agentNamed } from "../../agents/registry.ts";
import type { Prices } from "../../bench/prices.ts";
import { ledgerRules } from "../../finalize/reaccount.ts";
import { identityKey } from "../../store/identity.ts";
import type { TurnRecord } from "../../store/ledger.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { UsageError } from "../../system/errors.ts";
import { ATIF_VERSION, metricsOf, type Trajectory } from "./format.ts";
import { type ThreadStep, turnSteps } from "./turn_steps.ts";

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
