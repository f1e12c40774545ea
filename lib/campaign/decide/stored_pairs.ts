import {
  type CostBasis,
  costBasis,
  type Entry,
  type Excluded,
  type Run,
} from "../../analysis/dataset/dataset.ts";
import { borrowedRuns } from "../../analysis/dataset/load_campaign.ts";
import { loadAllRuns, loadRun } from "../../analysis/dataset/load_runs.ts";
import { pairsToVerdict } from "../../analysis/sequential/project.ts";
import {
  hasDropped,
  hasEnded,
  isOpen,
  type Lookup,
  PairReader,
  type ReaderTerms,
  type Standing,
} from "../../analysis/sequential/reader.ts";
import { amplePairs } from "../../analysis/sequential/rule.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { armsIn, armsToRun, decisionName, type Terms } from "../../store/decisions.ts";
import { identityKey } from "../../store/identity.ts";
import { type IndexedRun, RunIndex } from "../../store/run_index.ts";
import { laneLimit } from "../capacity.ts";
import { entryOf, type Job } from "../jobs.ts";
import type { Admission, Schedule } from "../schedule.ts";

/** Runs beyond a verdict are billed and not counted, so few may be started ahead. */
const UNREAD_PAIRS = { least: 4, usual: 8, most: 16 };

/** Says which of a decision's runs may start. It knows nothing of folders or lanes. */
export class PairSchedule {
  #reader: PairReader;
  #lookup: Lookup = () => undefined;
  #window = { pairsRead: -1, pairs: 0 };

  constructor(private terms: ReaderTerms, private lanes = 1) {
    this.#reader = new PairReader(terms);
  }

  get standings(): readonly Standing[] {
    return this.#reader.standings;
  }

  get open(): Standing[] {
    return this.standings.filter(isOpen);
  }

  /** Reads from the first pair again, since a run that was invalid may have been scored since. */
  replay(lookup: Lookup, basis: CostBasis): void {
    this.#reader = new PairReader(this.terms, basis);
    this.update(lookup, basis);
  }

  /** Reads on, through the runs that have ended since. */
  update(lookup: Lookup, basis: CostBasis = this.#reader.basis): void {
    if (basis !== this.#reader.basis) this.#reader = new PairReader(this.terms, basis);
    this.#lookup = lookup;
    this.#reader.read(lookup);
  }

  /** Rounds have no end, so they are planned in stretches, each as long as most decisions need. */
  get plannedPairs(): number {
    const stretch = amplePairs(this.terms.gap);
    const read = Math.max(...this.standings.map(({ next }) => next));
    let planned = (Math.floor(read / stretch) + 1) * stretch;
    // A blocked run near the end needs later ones, to show that the provider works.
    const isBegun = ({ candidate }: Standing): boolean =>
      this.#lookup(this.#reader.order.entry(planned - 1, candidate)) !== undefined;
    const { length } = this.#reader.order;
    while (planned < length && this.open.some(isBegun)) planned += stretch;
    return Math.min(planned, length);
  }

  /** The runs of the planned pairs, in order, less those that a verdict has made needless. */
  plannedEntries(): Entry[] {
    return Array.from({ length: this.plannedPairs }, (_, position) => {
      const served = this.standings.filter((one) => isOpen(one) || position < one.next);
      const candidates = served.map((one) => one.candidate);
      const arms = served.length > 0 ? armsToRun({ ...this.terms, candidates }) : [];
      return arms.map((arm) => this.#reader.order.entry(position, arm));
    }).flat();
  }

  admit(entry: Entry): Admission {
    const position = this.#reader.order.positionOf(entry);
    const isNeeded = this.#servedBy(entry).length > 0;
    if (position === null || !isNeeded || hasEnded(this.#lookup(entry))) return "skip";
    const firstUnread = Math.min(...this.open.map(({ next }) => next));
    const ahead = position - firstUnread;
    return ahead < UNREAD_PAIRS.least || ahead < this.#mostUnread(firstUnread) ? "go" : "wait";
  }

  /** Many lanes need many pairs under way, which is cheap only while the verdict is far off. */
  #mostUnread(pairsRead: number): number {
    const { usual, most } = UNREAD_PAIRS;
    if (this.#window.pairsRead !== pairsRead) {
      const limit = Math.min(Math.max(usual, this.lanes), usual + pairsRead, most);
      const likely = this.open.map((standing) =>
        pairsToVerdict(standing, this.terms, { trials: 3, most: limit })[1]
      );
      this.#window = { pairsRead, pairs: Math.max(...likely) };
    }
    return this.#window.pairs;
  }

  /** The runs that must be made too, for a baseline run to be of any use. */
  partners(entry: Entry): Entry[] {
    const { order } = this.#reader;
    const position = order.positionOf(entry);
    if (position === null || entry.arm !== this.terms.baseline) return [];
    return this.#servedBy(entry).map(({ candidate }) => order.entry(position, candidate))
      .filter((partner) => !hasEnded(this.#lookup(partner)));
  }

  /** The open candidates that would read this run. */
  #servedBy({ arm, task }: Entry): Standing[] {
    return this.open.filter((standing) =>
      [standing.candidate, this.terms.baseline].includes(arm) && !hasDropped(standing, task)
    );
  }
}

type Runs = ReadonlyMap<string, IndexedRun>;

/** A decision's pairs, as a campaign's folder has them. It reads each run as `analyze` will. */
export class StoredPairs extends PairSchedule {
  #borrowed: (Run | Excluded)[];

  constructor(private registered: Terms, private campaign: Campaign) {
    super(registered, laneLimit(campaign));
    this.#borrowed = registered.since ? borrowedRuns(registered, loadAllRuns(campaign.out)) : [];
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
    const { since, baseline } = this.registered;
    return (entry: Entry) => {
      if (since && entry.arm === baseline) {
        return this.#borrowed.find(({ task, rep }) => task === entry.task && rep === entry.rep);
      }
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
