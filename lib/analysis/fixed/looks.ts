import { ALPHA } from "../../stats/distributions.ts";
import { exactP } from "../../stats/exact_p.ts";
import { holm } from "../../stats/holm.ts";
import { lookShares } from "../../stats/spending.ts";
import { type Dataset, type Entry, entryKey, tally } from "../dataset/dataset.ts";
import type { FixedTerms } from "./terms.ts";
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

/**
 * Gives a test of whether an arm has made all its runs up to a rep.
 * An invalid or damaged run counts as made. A blocked one does not, as it will be tried again.
 */
export function completion(
  dataset: Dataset,
  entries: readonly Entry[],
): (arm: string, reps: number) => boolean {
  const made = new Set(dataset.runs.map(entryKey));
  for (const { status, config: arm, task, rep } of dataset.excluded) {
    if (arm === null || task === null || rep === null) continue;
    if (status === "invalid" || status === "damaged") made.add(entryKey({ arm, task, rep }));
  }
  const firstMissing = new Map<string, number>();
  for (const { arm, rep } of entries.filter((entry) => !made.has(entryKey(entry)))) {
    firstMissing.set(arm, Math.min(rep, firstMissing.get(arm) ?? Infinity));
  }
  return (arm, reps) => reps < (firstMissing.get(arm) ?? Infinity);
}

/**
 * Replays the registered looks, for `analyze` and `matrix` alike, and gives each candidate's last.
 * Each p is divided by its look's share of alpha. That keeps it a valid p wherever the comparison
 * stops, so Holm's correction applies as usual.
 */
export function takeLooks(
  dataset: Dataset,
  terms: FixedTerms,
  candidates: readonly string[],
): Look[] {
  const { baseline } = terms;
  const isComplete = completion(dataset, terms.entries ?? []);
  const looks = candidates.map((): Look => ({ reps: 0, share: 0, decided: false }));
  const ps = candidates.map(() => 1);
  for (const [index, share] of lookShares(terms.looks).entries()) {
    const reps = terms.looks[index];
    const runs = dataset.runs.filter((run) => run.rep <= reps);
    for (const [i, candidate] of candidates.entries()) {
      const isReady = isComplete(candidate, reps) && isComplete(baseline, reps);
      if (looks[i].decided || !isReady) continue;
      const tallies = mapSides(pairByTask(runs, { candidate, baseline }), tally);
      ps[i] = exactP(tallies) / share;
      looks[i] = { reps, share, decided: false };
    }
    for (const [i, p] of holm(ps).entries()) {
      if (p! <= ALPHA) looks[i].decided = true;
    }
  }
  return looks;
}
