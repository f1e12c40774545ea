import { type CostBasis, costBasis, type Entry } from "../../analysis/dataset/dataset.ts";
import { loadRun } from "../../analysis/dataset/load_runs.ts";
import type { Lookup } from "../../analysis/sequential/reader.ts";
import { armsIn, decisionName, type Terms } from "../../store/decisions.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { entryOf, type Job } from "../jobs.ts";
import type { Schedule } from "../schedule.ts";
import { identityKey } from "../../store/identity.ts";
import { type IndexedRun, RunIndex } from "../../store/run_index.ts";
import { PairSchedule } from "./pair_schedule.ts";

type Runs = ReadonlyMap<string, IndexedRun>;

/** A decision's pairs, as a campaign's folder has them. It reads each run as `analyze` will. */
export class StoredPairs extends PairSchedule {
  constructor(private registered: Terms, private campaign: Campaign) {
    super(registered);
    this.catchUp();
  }

  catchUp(): void {
    const runs = new RunIndex(this.campaign.out).current();
    this.replay(this.#lookupIn(runs), this.#basisOf(runs));
  }

  /** For the lanes. */
  scheduleFor(jobs: readonly Job[]): Schedule {
    let latest: Runs | null = null;
    return {
      jobs,
      admit: (job, runs) => {
        // The lanes ask about many jobs at each look at the folder.
        if (runs !== latest) this.update(this.#lookupIn(runs), this.#basisOf(runs));
        latest = runs;
        return this.admit(entryOf(job));
      },
      partners: (job) => this.partners(entryOf(job)),
      decision: decisionName(this.registered),
    };
  }

  #lookupIn(runs: Runs): Lookup {
    const { bench, tag } = this.campaign;
    return (entry: Entry) => {
      const run = runs.get(identityKey({ ...entry, bench: bench.name, tag }));
      return run?.score ? loadRun(run.folder).outcome : undefined;
    };
  }

  #basisOf(runs: Runs): CostBasis {
    const arms = armsIn(this.registered);
    return costBasis([...runs.values()].flatMap(({ meta, score }) => {
      const counts = meta.tag === this.campaign.tag && arms.includes(meta.arm);
      return counts && score?.status === "scored" ? [{ ...meta.conditions, ...score }] : [];
    }));
  }
}
