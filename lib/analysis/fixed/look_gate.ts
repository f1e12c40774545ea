import { listRuns } from "../../store/out_folder.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { type Dataset, type Entry, entryKey } from "../dataset/dataset.ts";
import {
  isExcluded,
  type LoadedRun,
  loadRun,
  type Selection,
  selectRuns,
} from "../dataset/load_runs.ts";
import { candidatesOf, withinMatrix } from "./compare.ts";
import { completion, takeLooks } from "./looks.ts";
import { loadRegistration } from "../../store/registration.ts";
import { type FixedTerms, termsAsRegistered } from "./terms.ts";

/**
 * Whether a run may start. `wait`: runs of an earlier look are unfinished.
 * `skip`: an earlier look decided every comparison that the run would serve.
 */
export type LookGate = (entry: Entry) => "go" | "wait" | "skip";

function gateAt(dataset: Dataset, terms: FixedTerms & { entries: Entry[] }): LookGate {
  const candidates = candidatesOf(terms, dataset);
  const looks = takeLooks(withinMatrix(dataset, terms), terms, candidates);
  const open = candidates.filter((_, i) => !looks[i].decided);
  const isComplete = completion(dataset, terms.entries);
  return ({ arm, rep }) => {
    const served = looks.filter((_, i) => arm === terms.baseline || arm === candidates[i]);
    if (served.every((look) => look.decided && rep > look.reps)) return "skip";
    const lastLook = terms.looks.findLast((reps) => reps < rep) ?? 0;
    // Holm's correction lets one candidate's look decide another's, so all wait for all.
    const isReady = [terms.baseline, ...open].every((other) => isComplete(other, lastLook));
    return isReady ? "go" : "wait";
  };
}

/** Changes whenever a run finishes, or ends in another way. */
function stateOf(runs: readonly LoadedRun[]): string {
  return runs
    .map(({ outcome }) => `${outcome.id} ${isExcluded(outcome) ? outcome.status : ""}`)
    .join("\n");
}

/**
 * `folder` is the `--out` folder, and `out` the one that holds runs/: they differ in a rehearsal.
 * The gate looks at the runs afresh on each call, and reads a scored run only once.
 */
export function loadLookGate(
  folder: string,
  { out = folder, ...selection }: Selection & { out?: string } = {},
): LookGate {
  const registration = loadRegistration(folder);
  if (registration === null || registration.looks.length === 0) return () => "go";
  const terms = termsAsRegistered(registration);
  const registered = new Set(terms.entries.map(entryKey));
  const scored = new Map<string, LoadedRun>();
  const loadOnce = (runFolder: string): LoadedRun => {
    const run = scored.get(runFolder) ?? loadRun(runFolder);
    if (!isExcluded(run.outcome)) scored.set(runFolder, run);
    return run;
  };
  let latest: { state: string; gate: LookGate } | null = null;
  return (entry) => {
    if (!registered.has(entryKey(entry))) return "go";
    const finished = listRuns(out).filter((run) => new StoredRun(run).isFinished()).map(loadOnce);
    const state = stateOf(finished);
    if (latest?.state !== state) {
      latest = { state, gate: gateAt(selectRuns(finished, selection), terms) };
    }
    return latest.gate(entry);
  };
}
