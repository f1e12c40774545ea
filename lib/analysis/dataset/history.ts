import { known, sum } from "../../stats/summary.ts";
import type { Run } from "./dataset.ts";
import { findRuns, type Selection, selectRuns } from "./load_runs.ts";

export interface History {
  /** Every scored run, whatever its tag. */
  earlier: Run[];
  /** Those that the matrix would not make again. */
  done: Run[];
  /** By workers and the PO under this tag, on discarded and retagged runs too. */
  spent: number;
}

/** What a folder's runs say about a matrix yet to be run there. A rehearsal says nothing about a live one. */
export function historyOf(out: string, { tag = null, rehearsal = false }: Selection): History {
  const found = findRuns(out).filter(({ meta }) => meta?.rehearsal === rehearsal);
  const ours = found.filter(({ meta }) =>
    meta!.tag === tag || meta!.retags.some(({ from }) => from === tag)
  );
  return {
    earlier: found.flatMap(({ outcome }) => "status" in outcome ? [] : outcome),
    done: selectRuns(ours, { tag, rehearsal }).runs,
    spent: sum(
      known(
        ours.flatMap((
          { outcome: run },
        ) => [run.usd ?? ("status" in run ? null : run.usd_list), run.usd_po]),
      ),
    ),
  };
}
