import { loadRun } from "../analysis/dataset/load_runs.ts";
import type { Entry } from "../analysis/dataset/dataset.ts";
import type { Lookup } from "../analysis/decision/reader.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { entryOf, type Job } from "../matrix/jobs.ts";
import type { Schedule } from "../matrix/schedule.ts";
import { identityKey } from "../runs/identity.ts";
import type { IndexedRun } from "../runs/run_index.ts";
import type { PairSchedule } from "./pair_schedule.ts";

type Runs = ReadonlyMap<string, IndexedRun>;

/** Finds a campaign's runs, and reads each as `analyze` will. */
export function lookupIn(runs: Runs, { bench, tag }: Pick<Campaign, "bench" | "tag">): Lookup {
  return (entry: Entry) => {
    const run = runs.get(identityKey({ ...entry, bench: bench.name, tag }));
    return run?.score ? loadRun(run.folder).outcome : undefined;
  };
}

/** A decision's pairs as a schedule for the lanes. */
export function laneSchedule(
  pairs: PairSchedule,
  jobs: readonly Job[],
  campaign: Campaign,
): Schedule {
  let latest: Runs | null = null;
  return {
    jobs,
    admit(job, runs) {
      // The lanes ask about many jobs at each look at the folder.
      if (runs !== latest) pairs.update(lookupIn(runs, campaign));
      latest = runs;
      return pairs.admit(entryOf(job));
    },
    partners: (job) => pairs.partners(entryOf(job)),
    keepsInvalidRuns: true,
  };
}
