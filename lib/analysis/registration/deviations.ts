import { count, groupBy, most } from "../collections.ts";
import { type Comparison, withinDesign } from "../comparison/compare.ts";
import { type Dataset, type Entry, entryKey, type Run, storedOf } from "../dataset/dataset.ts";
import type { Design } from "./design.ts";
import { changedTerms, correctedTerms, termsOfRun } from "./frozen_terms.ts";
import { registeredDesign, type Registration, sealOf } from "./registration.ts";
import { listed, plural } from "../wording.ts";

export interface Deviation {
  text: string;
  /** This is no longer the registered experiment, so no candidate survives. */
  voids: boolean;
}

function changedIn(runs: readonly Run[], registration: Registration): string[] {
  const changes = storedOf(runs).flatMap((run) => changedTerms(registration, termsOfRun(run)));
  return [...groupBy(changes, (change) => change)].map(([change, same]) =>
    `${change} in ${plural(same.length, "run")}.`
  );
}

/** The entries that should have been run: a decided look excuses the reps after it. */
function dueEntries(design: Design, comparisons: readonly Comparison[]): Entry[] {
  const stops = new Map(
    comparisons.map(({ config, look }) => [config, look?.decided ? look.reps : Infinity]),
  );
  stops.set(design.baseline, most([...stops.values()]));
  return (design.entries ?? []).filter(({ config, rep }) => rep <= (stops.get(config) ?? Infinity));
}

/** Each way in which the runs, or this analysis of them, depart from what was registered. */
export function deviationsFrom(
  registration: Registration,
  { dataset, design, comparisons }: {
    dataset: Dataset;
    design: Design;
    comparisons: readonly Comparison[];
  },
): Deviation[] {
  const registered = registeredDesign(registration);
  const { runs } = withinDesign(dataset, registered);
  const voiding = changedIn(runs, registration);
  for (const term of ["baseline", "rule"] as const) {
    if (design[term] !== registered[term]) {
      voiding.push(
        `The ${term} is ${design[term]}, not the registered ${
          registered[term]
        }: this analysis only explores.`,
      );
    }
  }

  const corrected = new Set(
    storedOf(runs).flatMap((run) => correctedTerms(registration, termsOfRun(run))),
  );
  const notes = [...corrected].map((term) =>
    `flowbench corrected the ${term} after the registration. \`flowbench finalize\` scores earlier runs by it too.`
  );
  const scored = new Set(runs.map(entryKey));
  const missing = dueEntries(registered, comparisons).filter((entry) =>
    !scored.has(entryKey(entry))
  );
  if (missing.length > 0) {
    const names = listed(missing.map(({ config, rep, task }) => `${config} ${rep} ${task}`));
    notes.push(`No score for ${plural(missing.length, "registered run")}: ${names}.`);
  }
  const extra = dataset.runs.filter((run) => !scored.has(entryKey(run))).map(({ id }) => id);
  if (extra.length > 0) {
    const fate = design.entries ? ", in the tables but in no verdict" : "";
    notes.push(
      `${plural(extra.length, "run")} outside the registered matrix${fate}: ${listed(extra)}.`,
    );
  }
  const early = count(
    storedOf(runs),
    ({ meta }) => Date.parse(meta.started_at) < Date.parse(registration.registeredAt),
  );
  if (early > 0) {
    notes.push(
      `${plural(early, "run")} began before the registration of ${registration.registeredAt}.`,
    );
  }
  if (registration.seal !== undefined && registration.seal !== sealOf(registration)) {
    notes.push("The registration was edited after it was written.");
  }
  if (dataset.table !== null) {
    notes.push("A table holds no hashes, so tasks, oracles, packs and configs were not checked.");
  }
  return [
    ...voiding.map((text) => ({ text, voids: true })),
    ...notes.map((text) => ({ text, voids: false })),
  ];
}
