import { ALPHA } from "../../stats/distributions.ts";
import { exactP } from "../../stats/exact_p.ts";
import { holm } from "../../stats/holm.ts";
import { lookShares } from "../../stats/spending.ts";
import { type Dataset, type Entry, entryKey, tally } from "../dataset/dataset.ts";
import type { Design } from "./design.ts";
import { mapSides, pairByTask } from "../measures/pairing.ts";

/** The last look that a comparison has reached. */
export interface Look {
  /** Runs up to this rep count; 0 before the first look. */
  reps: number;
  /** The share of alpha that it may use. */
  share: number;
  /** It ended there, with a verdict of better or worse. */
  decided: boolean;
}

/** Whether a config has made its runs up to a rep. An invalid or damaged run is made; a blocked one will be tried again. */
export function completion(
  dataset: Dataset,
  entries: readonly Entry[],
): (config: string, reps: number) => boolean {
  const lost = dataset.excluded.filter(({ status }) =>
    status === "invalid" || status === "damaged"
  );
  const made = new Set([...dataset.runs, ...lost].map(entryKey));
  const firstOpen = new Map<string, number>();
  for (const entry of entries) {
    if (!made.has(entryKey(entry))) {
      firstOpen.set(entry.config, Math.min(entry.rep, firstOpen.get(entry.config) ?? Infinity));
    }
  }
  return (config, reps) => reps < (firstOpen.get(config) ?? Infinity);
}

/**
 * Replays the registered looks, for `analyze` and `matrix` alike. Each p is divided by its look's share,
 * which keeps it a valid p wherever the comparison stops, so Holm's correction applies as usual.
 */
export function takeLooks(dataset: Dataset, design: Design, candidates: readonly string[]): Look[] {
  const isComplete = completion(dataset, design.entries ?? []);
  const looks = candidates.map((): Look => ({ reps: 0, share: 0, decided: false }));
  const ps = candidates.map(() => 1);
  lookShares(design.looks).forEach((share, index) => {
    const reps = design.looks[index];
    const runs = dataset.runs.filter((run) => run.rep <= reps);
    candidates.forEach((candidate, i) => {
      if (looks[i].decided || !isComplete(candidate, reps) || !isComplete(design.baseline, reps)) {
        return;
      }
      ps[i] = exactP(mapSides(pairByTask(runs, { candidate, baseline: design.baseline }), tally)) /
        share;
      looks[i] = { reps, share, decided: false };
    });
    holm(ps).forEach((p, i) => looks[i].decided ||= p! <= ALPHA);
  });
  return looks;
}
