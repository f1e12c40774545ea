import { runsOwnCommand } from "../../agents/locate.ts";
import { completeConfig } from "../../bench/config.ts";
import { withoutStages } from "../../bench/without.ts";
import type { RunSpec } from "../../run/plan/plan_run.ts";
import type { Part } from "../../run/setup/parts.ts";
import { claimRep } from "../../run/claim.ts";
import { performRun } from "../../run/perform_run.ts";
import type { Exchange } from "../../run/rehearsal/model_server.ts";
import { FlowbenchError } from "../../system/errors.ts";
import { inLanes } from "../../system/concurrency.ts";
import { tempFolder } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";

/** A rehearsal in a throwaway folder that sends only the task, whatever the config's flow types. */
function probeSpec(spec: RunSpec, without: readonly string[], out: string): RunSpec {
  const { campaign, conditions } = spec;
  const config = withoutStages(spec.config);
  const { flow } = completeConfig(config.name, {}, campaign.bench.root);
  return {
    ...spec,
    campaign: { ...campaign, out, rehearsal: true },
    config: { ...config, flow, without: [...config.without ?? [], ...without] },
    conditions: { ...conditions, caps: { ...conditions.caps, max_turns: 1, run_budget_usd: null } },
  };
}

/**
 * The size of the worker's first request, or why there was none.
 * The rehearsal is stopped as soon as that request is answered.
 */
export async function firstRequestBytes(
  spec: RunSpec,
  without: readonly string[],
  signal: AbortSignal,
): Promise<number | { fault: string | null }> {
  signal.throwIfAborted();
  using scratch = tempFolder();
  const probe = probeSpec(spec, without, scratch.path);
  using claim = await claimRep(probe);
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  let exchanges: readonly Exchange[] = [];
  signal.addEventListener("abort", stop);
  const score = await performRun(probe, claim, {
    signal: stopper.signal,
    report({ usd }) {
      if (usd > 0) stop();
    },
    onRehearsed(seen) {
      exchanges = seen;
    },
  }).finally(() => signal.removeEventListener("abort", stop));
  signal.throwIfAborted();
  if (exchanges.length === 0 || score.status === "invalid") return { fault: score.cause };
  // Some CLIs also make a small call for the session's title.
  return Math.max(...exchanges.map(({ request }) => new TextEncoder().encode(request.body).length));
}

export interface StandingBytes {
  /** The whole config's first request. */
  request: number;
  /** By part, how much smaller that request is without it. Null if the config cannot start then. */
  parts: Map<string, number | null>;
}

/** Null for a `command` agent, whose own executable a rehearsal never starts. */
export async function measureStandingBytes(
  spec: RunSpec,
  parts: readonly Part[],
  signal: AbortSignal,
): Promise<StandingBytes | null> {
  if (runsOwnCommand(spec.worker.agent)) return null;
  announce(`Rehearsing ${spec.arm} without each of its parts, for free.`);
  const request = await firstRequestBytes(spec, [], signal);
  if (typeof request !== "number") {
    throw new FlowbenchError(`a rehearsal of ${spec.arm} failed: ${request.fault}`);
  }
  const saved = await inLanes(
    spec.campaign.settings.jobs,
    parts.map(({ part, kind }) => async (): Promise<[string, number | null]> => {
      // A stage adds nothing until its turn comes.
      if (kind === "stage") return [part, 0];
      const without = await firstRequestBytes(spec, [part], signal);
      if (typeof without === "number") return [part, Math.max(0, request - without)];
      announce(
        `${spec.arm} does not start without ${part}, so that is never cut: ${without.fault}`,
      );
      return [part, null];
    }),
  );
  return { request, parts: new Map(saved) };
}
