import { type Lease, readLiveLeases } from "../store/lease.ts";
import type { IndexedRun, RunIndex } from "../store/run_index.ts";

/** An output folder at one moment. */
export interface FolderState {
  runs: IndexedRun[];
  /** The leases of the runs that are at work. */
  live: Lease[];
}

export function readFolderState(index: RunIndex): FolderState {
  // Leases come first: a run that ends between the two reads shows as running, never as crashed.
  const live = readLiveLeases(index.out);
  return { live, runs: index.list() };
}

const RELIST_AFTER_MS = 5000;

/**
 * A reader that is cheap to call many times a second, also over a network. It lists the runs again
 * only now and then, or when a lease comes or goes, since only that changes a run's total.
 */
export function cachedStateReader(index: RunIndex): () => FolderState {
  let runs: IndexedRun[] = [];
  let listedLeases = "";
  let listedAt = -Infinity;
  return () => {
    const live = readLiveLeases(index.out);
    const leases = live.map(({ key, started_at }) => `${key} ${started_at}`).join();
    if (leases !== listedLeases || performance.now() - listedAt > RELIST_AFTER_MS) {
      runs = index.list();
      listedLeases = leases;
      listedAt = performance.now();
    }
    return { live, runs };
  };
}
