import { most } from "../../stats/summary.ts";
import { type Registration, sealOf } from "../../store/registration.ts";
import { count, distinct, groupBy } from "../../system/collections.ts";
import { listed, plural } from "../../system/wording.ts";
import type { Comparison, Deviation } from "../comparison/comparison.ts";
import { type Dataset, entryKey, type Run, storedOf } from "../dataset/dataset.ts";
import { changedInputs, correctedInputs, inputsOfRun } from "../frozen_inputs.ts";
import { withinMatrix } from "./compare.ts";
import { type FixedTerms, termsAsRegistered } from "./terms.ts";

/** The runs of the registered matrix, and what they are held against. */
interface Audit {
  registration: Registration;
  registered: ReturnType<typeof termsAsRegistered>;
  runs: readonly Run[];
}

function inputChanges({ registration, runs }: Audit): string[] {
  const changes = storedOf(runs).flatMap((run) => changedInputs(registration, inputsOfRun(run)));
  return [...groupBy(changes, (change) => change)].map(([change, same]) =>
    `${change} in ${plural(same.length, "run")}.`
  );
}

function changedChoices({ registered }: Audit, terms: FixedTerms): string[] {
  return (["baseline", "rule", "saving"] as const)
    .filter((choice) => terms[choice] !== registered[choice])
    .map((choice) =>
      `The ${choice} is ${terms[choice]}, not the registered ${registered[choice]}: ` +
      "this analysis only explores."
    );
}

function inputCorrections({ registration, runs }: Audit): string[] {
  const names = storedOf(runs).flatMap((run) => correctedInputs(registration, inputsOfRun(run)));
  return distinct(names).map((name) =>
    `flowbench corrected the ${name} after the registration. ` +
    "`flowbench finalize` scores earlier runs by it too."
  );
}

/** A look that decided a comparison excuses the reps after it. */
function missingRuns({ registered, runs }: Audit, comparisons: readonly Comparison[]): string[] {
  const lastRep = new Map(
    comparisons.map(({ config, look }) => [config, look?.decided ? look.reps : Infinity]),
  );
  lastRep.set(registered.baseline, most([...lastRep.values()]));
  const scored = new Set(runs.map(entryKey));
  const missing = registered.entries
    .filter(({ arm, rep }) => rep <= (lastRep.get(arm) ?? Infinity))
    .filter((entry) => !scored.has(entryKey(entry)));
  if (missing.length === 0) return [];
  const names = listed(missing.map(({ arm, rep, task }) => `${arm} ${rep} ${task}`));
  return [`No score for ${plural(missing.length, "registered run")}: ${names}.`];
}

function extraRuns({ runs }: Audit, all: readonly Run[], terms: FixedTerms): string[] {
  const inside = new Set(runs.map(entryKey));
  const extra = all.filter((run) => !inside.has(entryKey(run))).map(({ id }) => id);
  if (extra.length === 0) return [];
  const use = terms.entries ? ", in the tables but in no verdict" : "";
  return [`${plural(extra.length, "run")} outside the registered matrix${use}: ${listed(extra)}.`];
}

function earlyRuns({ registration: { registeredAt }, runs }: Audit): string[] {
  const starts = storedOf(runs).map(({ meta }) => Date.parse(meta.started_at));
  const early = count(starts, (start) => start < Date.parse(registeredAt));
  if (early === 0) return [];
  return [`${plural(early, "run")} began before the registration of ${registeredAt}.`];
}

/** Each way in which the runs, or this analysis of them, depart from what was registered. */
export function deviationsFrom(
  registration: Registration,
  analysis: { dataset: Dataset; terms: FixedTerms; comparisons: readonly Comparison[] },
): Deviation[] {
  const { dataset, terms, comparisons } = analysis;
  const registered = termsAsRegistered(registration);
  const audit = { registration, registered, runs: withinMatrix(dataset, registered).runs };
  const voiding = [...inputChanges(audit), ...changedChoices(audit, terms)];
  const notes = [
    ...inputCorrections(audit),
    ...missingRuns(audit, comparisons),
    ...extraRuns(audit, dataset.runs, terms),
    ...earlyRuns(audit),
  ];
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
