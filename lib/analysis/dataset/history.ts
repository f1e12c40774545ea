import { known, sum } from "../../stats/summary.ts";
import type { Excluded, Run } from "./dataset.ts";
import { isExcluded, loadAllRuns, type Selection, selectRuns } from "./load_runs.ts";

export interface History {
  /** Every scored run, whatever its tag. */
  earlier: Run[];
  /** Those that the matrix would not make again. */
  done: Run[];
  /** By workers and the PO under this tag, on discarded and retagged runs too. */
  spent: number;
}

function workerUsd(run: Run | Excluded): number | null {
  return isExcluded(run) ? run.usd : run.usd ?? run.usd_list;
}

/** What a folder's runs say about a matrix yet to be run there. Rehearsals are kept apart. */
export function historyOf(out: string, { tag = null, rehearsal = false }: Selection): History {
  const loaded = loadAllRuns(out).filter(({ meta }) => meta?.rehearsal === rehearsal);
  const everTagged = loaded.filter(({ meta }) =>
    meta!.tag === tag || meta!.retags.some(({ from }) => from === tag)
  );
  const amounts = everTagged.flatMap(({ outcome }) => [workerUsd(outcome), outcome.usd_po]);
  return {
    earlier: loaded.flatMap(({ outcome }) => isExcluded(outcome) ? [] : outcome),
    done: selectRuns(everTagged, { tag, rehearsal }).runs,
    spent: sum(known(amounts)),
  };
}
