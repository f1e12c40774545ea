import { StoredRun } from "../../store/stored_run.ts";
import type { Run } from "./dataset.ts";
import { isExcluded, loadAllRuns, type Selection, selectRuns } from "./load_runs.ts";

export interface EarlierRuns {
  /** Every scored run, whatever its tag. Its `wall_s` includes its set-up and scoring. */
  earlier: Run[];
  /** Those that the matrix would not make again. */
  done: Run[];
}

/** A run holds its lane during its set-up and scoring too. */
function withOverhead(run: Run): Run {
  return { ...run, wall_s: run.wall_s! + new StoredRun(run.stored!.folder).readOverhead() };
}

/** What a folder's runs say about a matrix yet to be run there. Rehearsals are kept apart. */
export function historyOf(out: string, { tag = null, rehearsal = false }: Selection): EarlierRuns {
  const loaded = loadAllRuns(out).filter(({ meta }) => meta?.rehearsal === rehearsal);
  return {
    earlier: loaded.flatMap(({ outcome }) => isExcluded(outcome) ? [] : withOverhead(outcome)),
    done: selectRuns(loaded, { tag, rehearsal }).runs,
  };
}
