import { sumKnown } from "../accounting/money.ts";
import type { Prices } from "../bench/prices.ts";
import { computeLedger } from "../finalize/reaccount.ts";
import { identityKey } from "../runs/identity.ts";
import type { Lease } from "../runs/lease.ts";
import type { IndexedRun } from "../runs/run_index.ts";
import { StoredRun } from "../runs/stored_run.ts";
import type { FolderState } from "./folder_state.ts";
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

function ledgerSpend({ folder, meta }: IndexedRun, prices: Prices): number {
  try {
    const turns = computeLedger(new StoredRun(folder, meta), prices);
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
  running({ live }: FolderState): Lease[] {
    return live.filter(({ tag, key }) => tag === this.plan.tag && !this.#otherShards.has(key));
  }

  /** A retagged run still counts against the tag that it was made under. */
  #paidFor({ meta, key }: IndexedRun): boolean {
    const { tag } = this.plan;
    if (meta.tag === tag) return !this.#otherShards.has(key);
    return meta.retags.some(({ from }) => from === tag) &&
      !this.#otherShards.has(identityKey({ ...meta, tag }));
  }

  read(state: FolderState): Spend {
    const running = this.running(state);
    const busy = new Set(running.map(({ key }) => key));
    const settled = state.runs.filter((run) =>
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

  /** A run has no total if it crashed or a price is unknown. Then its streams are added up. */
  spentOn(run: IndexedRun): number {
    const { score, folder, meta } = run;
    if (score && score.usd !== null && score.usd_po !== null) return score.usd + score.usd_po;
    const id = `${folder} ${meta.started_at} ${score === null}`;
    if (!this.#fromStreams.has(id)) this.#fromStreams.set(id, ledgerSpend(run, this.prices));
    return this.#fromStreams.get(id) as number;
  }
}
