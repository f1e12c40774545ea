import { listRuns } from "../../runs/run_folder.ts";
import { StoredRun } from "../../runs/stored_run.ts";
import { candidatesOf, withinDesign } from "../comparison/compare.ts";
import { type Dataset, type Entry, entryKey } from "../dataset/dataset.ts";
import type { Design } from "./design.ts";
import { type LoadedRun, loadRun, type Selection, selectRuns } from "../dataset/load_runs.ts";
import { completion, takeLooks } from "./looks.ts";
import { registeredDesign } from "./registration.ts";
import { loadRegistration } from "./registration_file.ts";

/** `wait`: runs of an earlier look are unfinished. `skip`: an earlier look decided the comparison. */
export type LookGate = (entry: Entry) => "go" | "wait" | "skip";

function gateAt(dataset: Dataset, design: Design & { entries: Entry[] }): LookGate {
  const candidates = candidatesOf(design, dataset);
  const looks = takeLooks(withinDesign(dataset, design), design, candidates);
  const open = candidates.filter((_, i) => !looks[i].decided);
  const isComplete = completion(dataset, design.entries);
  return ({ config, rep }) => {
    const served = looks.filter((_, i) => config === design.baseline || config === candidates[i]);
    if (served.every((look) => look.decided && rep > look.reps)) return "skip";
    const before = design.looks.findLast((reps) => reps < rep) ?? 0;
    // Holm's correction lets one candidate's look decide another's, so all wait for all.
    return [design.baseline, ...open].every((other) => isComplete(other, before)) ? "go" : "wait";
  };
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
  const design = registeredDesign(registration);
  const registered = new Set(design.entries.map(entryKey));
  const scored = new Map<string, LoadedRun>();
  let last: { state: string; gate: LookGate } | null = null;
  return (entry) => {
    if (!registered.has(entryKey(entry))) return "go";
    const found = listRuns(out).filter((run) => new StoredRun(run).isFinished()).map((folder) => {
      const run = scored.get(folder) ?? loadRun(folder);
      if ("passed" in run.outcome) scored.set(folder, run);
      return run;
    });
    const state = found.map(({ outcome }) =>
      `${outcome.id} ${"status" in outcome ? outcome.status : ""}`
    ).join("\n");
    if (last?.state !== state) last = { state, gate: gateAt(selectRuns(found, selection), design) };
    return last.gate(entry);
  };
}
