// Runs that try something out and count in no verdict: solving a task, probes and smoke runs.

import type { Campaign } from "../run/plan/campaign.ts";
import type { RunSpec } from "../run/plan/plan_run.ts";
import { readLiveLeases } from "../store/lease.ts";
import { type IndexedRun, RunIndex } from "../store/run_index.ts";
import { changeChosen, type Chosen } from "../store/trials.ts";
import type { FlowbenchError } from "../system/errors.ts";
import { hashValue } from "../system/hash.ts";
import { readFolderState } from "./folder_state.ts";
import { type Job, jobFor, needOf } from "./jobs.ts";
import { BudgetError, runLanes } from "./lanes.ts";
import type { Schedule } from "./schedule.ts";
import { type Spend, SpendMeter, type SpendScope } from "./spend.ts";

export type TrialRun = Pick<Job, "spec" | "options">;

export interface TrialResults {
  /** For each trial, its run, if it has ended. */
  runs: (IndexedRun | undefined)[];
  /** Why not all were made, if the lanes stopped. */
  halted: FlowbenchError | null;
}

/** Trials that are alike are told apart by their order. A rehearsal is free, and is made anew. */
function trialHashes(trials: readonly TrialRun[]): string[] {
  const repeats = new Map<string, number>();
  return trials.map(({ spec: { campaign, task, arm, conditions } }) => {
    if (campaign.rehearsal) return crypto.randomUUID();
    const kind = hashValue([campaign.tag, task.name, task.hashes.oracle, arm, conditions]);
    repeats.set(kind, (repeats.get(kind) ?? 0) + 1);
    return `${kind}-${repeats.get(kind)}`;
  });
}

function firstFreeJob(spec: RunSpec, taken: ReadonlySet<string>): Job {
  for (let rep = 1;; rep++) {
    const job = jobFor(spec, rep);
    if (!taken.has(job.key)) return job;
  }
}

/** Makes one command's trials in lanes, within that command's budget. */
export class Trials {
  #since = Date.now();
  #keys = new Set<string>();
  #index: RunIndex;

  constructor(readonly campaign: Campaign, private signal: AbortSignal) {
    this.#index = new RunIndex(campaign.out);
  }

  /** Of this command alone. */
  get spend(): Spend {
    const meter = new SpendMeter(this.#scope(), this.campaign.settings.prices);
    return meter.read(readFolderState(this.#index));
  }

  /** With `sameSetup`, an invalid run ends the rest, which would be invalid too. */
  async make(trials: readonly TrialRun[], { sameSetup = false } = {}): Promise<TrialResults> {
    const { campaign, signal } = this;
    const hashes = trialHashes(trials);
    const jobs = await changeChosen(campaign.out, (chosen) => this.#choose(trials, hashes, chosen));
    for (const { key } of jobs) this.#keys.add(key);
    const isNewlyInvalid = (run?: IndexedRun): boolean =>
      run?.score?.status === "invalid" && this.#isOwn(run);
    const schedule: Schedule = {
      jobs,
      isTrial: true,
      admit: (_job, runs) =>
        sameSetup && jobs.some(({ key }) => isNewlyInvalid(runs.get(key))) ? "skip" : "go",
    };
    const halted = await runLanes(schedule, { campaign, scope: this.#scope(), signal });
    const stored = this.#index.current();
    const runs = jobs.map(({ key }) => stored.get(key)).map((run) =>
      run?.score && (needOf(run) !== "attempt" || this.#isOwn(run)) ? run : undefined
    );
    if (campaign.rehearsal || runs.every((run) => needOf(run) === "nothing")) {
      await changeChosen(campaign.out, (chosen) => hashes.forEach((hash) => delete chosen[hash]));
    }
    return { runs, halted };
  }

  #choose(trials: readonly TrialRun[], hashes: readonly string[], chosen: Chosen): Job[] {
    const inUse = [...this.#index.list(), ...readLiveLeases(this.campaign.out)];
    const taken = new Set([...inUse, ...Object.values(chosen)].map(({ key }) => key));
    return trials.map((trial, index) => {
      const rep = chosen[hashes[index]]?.rep;
      const job = rep ? jobFor(trial.spec, rep) : firstFreeJob(trial.spec, taken);
      chosen[hashes[index]] = { key: job.key, rep: job.rep };
      taken.add(job.key);
      return { ...job, ...trial };
    });
  }

  #isOwn({ key, meta }: IndexedRun): boolean {
    return this.#keys.has(key) && Date.parse(meta.started_at) >= this.#since;
  }

  #scope(): SpendScope {
    const { tag, settings, usdPerRun } = this.campaign;
    return {
      tag,
      budgetUsd: settings.budgetUsd ?? null,
      usdPerRun,
      paidFor: (run) => this.#isOwn(run),
      paysFor: ({ key }) => this.#keys.has(key),
    };
  }
}

/** The end of the budget is a finding. Whatever else stopped the lanes is thrown. */
export function throwUnlessBudget(halted: FlowbenchError | null): void {
  if (halted && !(halted instanceof BudgetError)) throw halted;
}
