import { sumKnown } from "../accounting/money.ts";
import type { Prices } from "../bench/prices.ts";
import { computeLedger } from "../finalize/reaccount.ts";
import { identityKey } from "../runs/identity.ts";
import { isLive, type Lease, readLeases } from "../runs/lease.ts";
import type { IndexedRun, RunIndex } from "../runs/run_index.ts";
import type { MatrixPlan } from "./plan_record.ts";

export interface Spend {
  /** The worker's and the PO's, over all runs and attempts. */
  usd: number;
  /** A killed call or an unknown price may have cost more. */
  isLowerBound: boolean;
  /** The part of it that bought no score. */
  discarded: number;
  /** What running runs may still spend of their reservations. */
  reserved: number;
}

/** A folder at one moment. */
export interface Snapshot {
  runs: IndexedRun[];
  live: Lease[];
}

/** The leases are read first: a run that ends in between then shows as running, and never as crashed. */
export function snapshotOf(index: RunIndex): Snapshot {
  const live = readLeases(index.out).filter(isLive);
  return { live, runs: index.list() };
}

const LISTING_MS = 5000;

/** For asking many times a second, also over a network. A run's total changes only as its lease comes or goes. */
export function frugalSnapshots(index: RunIndex): () => Snapshot {
  let listed = { runs: [] as IndexedRun[], holders: "", at: -Infinity };
  return () => {
    const live = readLeases(index.out).filter(isLive);
    const holders = live.map(({ key, started_at }) => `${key} ${started_at}`).join();
    if (holders !== listed.holders || performance.now() - listed.at > LISTING_MS) {
      listed = { runs: index.list(), holders, at: performance.now() };
    }
    return { live, runs: listed.runs };
  };
}

function ledgerSpend({ folder, meta }: IndexedRun, prices: Prices): number {
  try {
    const turns = computeLedger(folder, { meta, prices });
    return sumKnown(
      turns.flatMap((turn) => [...turn.segments, turn.po].map((part) => part?.usd ?? 0)),
    );
  } catch {
    // Damaged evidence. The total is marked as a lower bound.
    return 0;
  }
}

function isExact({ score }: IndexedRun): boolean {
  return score !== null && score.usd !== null && score.usd_po !== null && !score.usd_is_lower_bound;
}

/** The money of one tag's campaign in a folder, across resumes and across processes. */
export class SpendMeter {
  #fromStreams = new Map<string, number>();
  #otherShards: Set<string>;

  constructor(private plan: Pick<MatrixPlan, "tag" | "shard">, private prices: Prices) {
    this.#otherShards = new Set(plan.shard?.others);
  }

  /** The campaign's part of the runs that are at work. */
  running({ live }: Snapshot): Lease[] {
    return live.filter(({ tag, key }) => tag === this.plan.tag && !this.#otherShards.has(key));
  }

  #paidFor({ meta, key }: IndexedRun): boolean {
    const { tag } = this.plan;
    if (meta.tag === tag) return !this.#otherShards.has(key);
    return meta.retags.some(({ from }) => from === tag) &&
      !this.#otherShards.has(identityKey({ ...meta, tag }));
  }

  read(snapshot: Snapshot): Spend {
    const running = this.running(snapshot);
    const busy = new Set(running.map(({ key }) => key));
    const settled = snapshot.runs.filter((run) =>
      this.#paidFor(run) && (run.setAside || !busy.has(run.key))
    );
    const wasted = settled.filter(({ setAside, meta, score }) =>
      setAside || meta.tag !== this.plan.tag || (score && score.status !== "scored")
    );
    return {
      usd: sumKnown([...settled.map((run) => this.spentOn(run)), ...running.map(({ usd }) => usd)]),
      isLowerBound: !settled.every(isExact),
      discarded: sumKnown(wasted.map((run) => this.spentOn(run))),
      reserved: sumKnown(running.map((lease) => Math.max(0, lease.reserved_usd - lease.usd))),
    };
  }

  /** For a run with no total, because it crashed or a price is unknown: all that its streams show. */
  spentOn(run: IndexedRun): number {
    const { score, folder, meta } = run;
    if (score && score.usd !== null && score.usd_po !== null) return score.usd + score.usd_po;
    const id = `${folder} ${meta.started_at} ${score === null}`;
    if (!this.#fromStreams.has(id)) this.#fromStreams.set(id, ledgerSpend(run, this.prices));
    return this.#fromStreams.get(id) as number;
  }
}
