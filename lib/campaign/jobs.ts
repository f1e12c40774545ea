import { basename } from "@std/path";
import type { MatrixEntry } from "../bench/matrix_file.ts";
import { identityOf } from "../run/claim.ts";
import { PROBED } from "../run/driver/endings.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { announceDifferences } from "../run/plan/differences.ts";
import { planRun, type RunSpec } from "../run/plan/plan_run.ts";
import { comparing } from "../run/plan/product_owner.ts";
import type { RunOptions } from "../run/take_turns.ts";
import { cellKey, conditionDifferences, identityKey } from "../store/identity.ts";
import { refuseToAddRuns } from "../store/migrate.ts";
import { type IndexedRun, isSound } from "../store/run_index.ts";
import type { Score } from "../store/score.ts";
import { UsageError } from "../system/errors.ts";
import { hashValue } from "../system/hash.ts";
import type { FolderState } from "./folder_state.ts";

/** One run that a matrix is to make. */
export interface Job {
  spec: RunSpec;
  rep: number;
  /** The run's identity key. */
  key: string;
  /** More options for each attempt at it. */
  options?(): Partial<RunOptions>;
}

export function jobFor(spec: RunSpec, rep: number): Job {
  return { spec, rep, key: identityKey(identityOf(spec, rep)) };
}

export function entryOf({ spec, rep }: Job): { arm: string; task: string; rep: number } {
  return { arm: spec.arm, task: spec.task.name, rep };
}

/** Checks and fetches all that the matrix needs, before anything is spent. */
export async function planJobs(
  opened: Campaign,
  entries: readonly MatrixEntry[],
): Promise<Job[]> {
  const { bench } = opened;
  const campaign = comparing(opened, entries.map(({ config }) => bench.config(config)));
  const specs = new Map<string, RunSpec>();
  const jobs = [];
  for (const { config, task, rep } of entries) {
    const cell = `${config} ${task}`;
    const spec = specs.get(cell) ??
      await planRun(campaign, { config: bench.config(config), task: bench.task(task) });
    specs.set(cell, spec);
    jobs.push(jobFor(spec, rep));
  }
  await announceDifferences([...specs.values()]);
  return jobs;
}

/** It did all that it was made for. */
export function isComplete({ status, end_reason }: Score): boolean {
  return status === "scored" || end_reason === PROBED.end_reason;
}

/** What a run still needs: nothing, scoring (which is free), or a new attempt. */
export function needOf(run: IndexedRun | undefined): "nothing" | "scoring" | "attempt" {
  if (run === undefined) return "attempt";
  if (run.score === null) return "scoring";
  // Another attempt would find the same leak.
  if (isComplete(run.score) || run.score.end_reason === "leak") return "nothing";
  // Its turns were sound, and only the checks failed here.
  return run.score.status === "invalid" && isSound(run) ? "scoring" : "attempt";
}

/** Throws if a stored or running rep has other conditions, since the two could not be pooled. */
export function refuseOtherConditions(spec: RunSpec, { runs, live }: FolderState): void {
  const { bench, tag } = spec.campaign;
  const ofCampaign = runs.filter(({ meta }) => meta.bench === bench.name && meta.tag === tag);
  refuseToAddRuns(
    ofCampaign.filter((run) => !run.setAside && isSound(run)).map(({ meta }) => meta),
  );
  const cell = cellKey(identityOf(spec, 0));
  const hash = hashValue(spec.conditions);
  const stored = runs
    .filter(({ meta }) => meta.conditions_hash !== hash && cellKey(meta) === cell)
    .filter((run) => !run.setAside && isSound(run))
    .map(({ folder, meta }) => ({
      what: `${basename(folder)} was run`,
      conditions: meta.conditions,
    }));
  const running = live.flatMap(({ name, terms }) =>
    terms?.cell === cell ? { what: `${name} is being run`, conditions: terms.conditions } : []
  );
  for (const { what, conditions } of [...stored, ...running]) {
    const differences = conditionDifferences(conditions, spec.conditions);
    if (differences.length === 0) continue;
    const { agent, agent_version } = conditions;
    const isUpdated = spec.worker.agent.distribution && !spec.config.agentVersion &&
      agent_version !== spec.worker.install.version;
    const how = isUpdated ? ` (point --${agent} at ${agent_version})` : "";
    throw new UsageError(
      `${what} under other conditions: ${differences.join("; ")}.\n` +
        `Restore them${how}, use another --out or --tag, give \`decide\` --again, ` +
        "or set the earlier runs aside with `flowbench retag`.",
    );
  }
}
