import type { Run } from "./dataset.ts";
import { isExcluded, loadAllRuns, type Selection, selectRuns } from "./load_runs.ts";

export interface History {
  /** Every scored run, whatever its tag. */
  earlier: Run[];
  /** Those that the matrix would not make again. */
  done: Run[];
}

/** What a folder's runs say about a matrix yet to be run there. Rehearsals are kept apart. */
export function historyOf(out: string, { tag = null, rehearsal = false }: Selection): History {
  const loaded = loadAllRuns(out).filter(({ meta }) => meta?.rehearsal === rehearsal);
  return {
    earlier: loaded.flatMap(({ outcome }) => isExcluded(outcome) ? [] : outcome),
    done: selectRuns(loaded, { tag, rehearsal }).runs,
  };
}
