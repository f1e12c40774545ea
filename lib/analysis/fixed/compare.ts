import { ALPHA } from "../../stats/distributions.ts";
import { holm } from "../../stats/holm.ts";
import { least, mean, meanOfKnown, most } from "../../stats/summary.ts";
import { count, distinct, groupBy } from "../../system/collections.ts";
import type { Compared, Comparison, MeasureResults } from "../comparison/comparison.ts";
import { estimateNewTask } from "../comparison/new_task.ts";
import {
  armsOf,
  type CostBasis,
  type Dataset,
  type Entry,
  entryKey,
  type Excluded,
  passRate,
  type Run,
  storedOf,
} from "../dataset/dataset.ts";
import { worstCost } from "../measures/bill.ts";
import type { ComparisonContext, Measure, MeasureResult } from "../measures/measure.ts";
import { type Pair, pairByTask } from "../measures/pairing.ts";
import { estimateRatio, measuredPairs } from "../measures/ratio.ts";
import { MEASURES } from "../measures/registry.ts";
import { takeLooks } from "./looks.ts";
import type { FixedTerms } from "./terms.ts";

// A fixed matrix with all that is missing read against the candidate. No run gets a score from
// this, and no figure of the report. A verdict in the candidate's favour must survive it.

/** An interrupted or unfinished run has not had its chance yet. */
const MISSING = ["blocked", "invalid", "damaged"];
const DAY_MS = 24 * 3600 * 1000;

/** The runs that ended without a score. */
function missingEntries({ runs, excluded }: Dataset): Entry[] {
  const scored = new Set(runs.map(entryKey));
  return excluded.filter(({ status }) => MISSING.includes(status))
    .flatMap(({ config: arm, task, rep }) => arm && task && rep ? [{ arm, task, rep }] : [])
    .filter((entry) => !scored.has(entryKey(entry)));
}

/** Prices drift, mostly through the provider's cache. */
function areDaysApart(candidate: readonly Run[], baseline: readonly Run[]): boolean {
  const [ours, theirs] = [candidate, baseline]
    .map((runs) => storedOf(runs).map(({ meta }) => Date.parse(meta.started_at)));
  if (ours.length === 0 || theirs.length === 0) return false;
  return Math.max(least(ours) - most(theirs), least(theirs) - most(ours)) > DAY_MS;
}

/** `runs` and `missing` are those of the two arms. A task on which neither has a score is left out. */
function worstPairs(
  { runs, missing }: { runs: readonly Run[]; missing: readonly Entry[] },
  sides: { candidate: string; baseline: string },
  basis: CostBasis,
): Pair<Run>[] {
  const missingByTask = groupBy(missing, ({ task }) => task);
  return [...groupBy(runs, ({ task }) => task)].flatMap(([task, scored]) => {
    const ofArm = <T extends Entry>(all: readonly T[], arm: string): T[] =>
      all.filter((run) => run.arm === arm);
    const [ours, theirs] = [ofArm(scored, sides.candidate), ofArm(scored, sides.baseline)];
    const meanUsd = (some: Run[]): number | null => meanOfKnown(some.map((run) => run[basis]));
    const baselineUsd = meanUsd(theirs) ?? meanUsd(ours);
    const standIns = (arm: string, passed: boolean): Run[] =>
      ofArm(missingByTask.get(task) ?? [], arm)
        .map((entry) => ({ ...scored[0], ...entry, passed, [basis]: baselineUsd, stored: null }));
    const isApart = areDaysApart(ours, theirs);
    const raised = ours.map((run) => {
      if (baselineUsd === null) return run;
      const isLowerBound = run.usd_is_lower_bound || isApart;
      return { ...run, [basis]: worstCost({ usd: run[basis], isLowerBound }, baselineUsd) };
    });
    const candidate = [...raised, ...standIns(sides.candidate, false)];
    const baseline = [
      ...theirs.map((run) => ({ ...run, [basis]: run[basis] ?? baselineUsd })),
      ...standIns(sides.baseline, true),
    ];
    return candidate.length > 0 && baseline.length > 0 ? [{ task, candidate, baseline }] : [];
  });
}

/** The runs that count for one candidate, paired with the baseline's. */
interface Sample {
  context: ComparisonContext;
  pairs: Pair<Run>[];
  /** The same, with all that is missing read against the candidate. */
  worst: Pair<Run>[];
  missing: Entry[];
  /** The share of `ALPHA` that its tests may use: all of it, unless looks are registered. */
  alphaShare: number;
}

export type FixedCompared = Compared & Pick<Sample, "worst">;

export function candidatesOf(terms: FixedTerms, dataset: Dataset): string[] {
  const arms = terms.entries ? distinct(terms.entries.map(({ arm }) => arm)) : armsOf(dataset);
  return arms.filter((arm) => arm !== terms.baseline);
}

/**
 * Runs beyond the registered matrix do not count, or one could add reps until a verdict pleases.
 */
export function withinMatrix(dataset: Dataset, terms: FixedTerms): Dataset {
  if (terms.entries === null) return dataset;
  const planned = new Set(terms.entries.map(entryKey));
  const isPlanned = ({ config, task, rep }: Excluded): boolean =>
    planned.has(entryKey({ arm: config!, task: task!, rep: rep! }));
  return {
    ...dataset,
    runs: dataset.runs.filter((run) => planned.has(entryKey(run))),
    excluded: dataset.excluded.filter(isPlanned),
  };
}

function samplesOf(dataset: Dataset, terms: FixedTerms, basis: CostBasis): Sample[] {
  const { baseline, margin, saving } = terms;
  const candidates = candidatesOf(terms, dataset);
  const looks = terms.looks.length > 0 ? takeLooks(dataset, terms, candidates) : null;
  const byArm = groupBy(dataset.runs, (run) => run.arm);
  const allMissing = missingEntries(dataset);
  return candidates.map((candidate, i) => {
    const look = looks?.[i] ?? null;
    const counts = ({ arm, rep }: Entry): boolean =>
      [candidate, baseline].includes(arm) && (look === null || rep <= look.reps);
    const runs = [candidate, baseline].flatMap((arm) => byArm.get(arm) ?? []).filter(counts);
    const missing = allMissing.filter(counts);
    const pairs = pairByTask(runs, { candidate, baseline });
    const worst = worstPairs({ runs, missing }, { candidate, baseline }, basis);
    const tasks = pairs.map((pair) => pair.task);
    const alphaShare = look?.share || 1;
    const confidence = 1 - ALPHA * alphaShare;
    const context = { candidate, baseline, tasks, confidence, look, margin, saving };
    return { context, pairs, worst, missing, alphaShare };
  });
}

/** A measure's result for each sample. Holm's correction makes each depend on all the others. */
function applyMeasure(
  measure: Measure,
  samples: readonly Sample[],
  { basis, isRegistered }: { basis: CostBasis; isRegistered: boolean },
): (MeasureResult | null)[] {
  const estimates = samples.map(({ pairs, alphaShare }) =>
    measure.estimate(pairs, { alpha: ALPHA * alphaShare, basis })
  );
  // A registered candidate counts in the correction even before it has runs.
  // Otherwise its first runs could undo another candidate's verdict.
  const untested = isRegistered ? 1 : null;
  const corrected = holm(samples.map(({ alphaShare }, i) => {
    const p = estimates[i]?.p ?? null;
    return p === null ? untested : p / alphaShare;
  }));
  return estimates.map((estimate, i) => {
    if (estimate === null) return null;
    const p_adjusted = estimate.p === null ? null : corrected[i];
    const isSignificant = p_adjusted !== null && p_adjusted <= ALPHA;
    return measure.judge(estimate, { p_adjusted, isSignificant }, samples[i].context);
  });
}

function countCapped(pairs: readonly Pair<Run>[], side: "candidate" | "baseline"): number {
  return count(pairs.flatMap((pair) => pair[side]), (run) => run.caps.length > 0);
}

function passRatesOf(pairs: readonly Pair<Run>[]): Compared["passRates"] {
  if (pairs.length === 0) return null;
  return {
    candidate: mean(pairs.map((pair) => passRate(pair.candidate))),
    baseline: mean(pairs.map((pair) => passRate(pair.baseline))),
  };
}

/** A measure's results, in which a verdict for the candidate stands only as the worst case has it. */
function guardedResults(
  measure: Measure,
  samples: readonly Sample[],
  options: { basis: CostBasis; isRegistered: boolean },
): ({ result: MeasureResult; isWithheld: boolean } | null)[] {
  const isGood = (result: MeasureResult | null): boolean =>
    result !== null && measure.tones[result.verdict] === "good";
  const results = applyMeasure(measure, samples, options);
  const worstSamples = samples.map((sample) => ({ ...sample, pairs: sample.worst }));
  const worst = results.some(isGood) ? applyMeasure(measure, worstSamples, options) : results;
  return results.map((result, i) => {
    if (result === null) return null;
    if (!isGood(result)) return { result, isWithheld: false };
    const verdict = isGood(worst[i]) ? worst[i]!.verdict : "inconclusive";
    return { result: { ...result, verdict }, isWithheld: verdict !== result.verdict };
  });
}

/** Compares each candidate with the baseline, by every measure. */
export function compare(dataset: Dataset, terms: FixedTerms, basis: CostBasis): FixedCompared[] {
  const samples = samplesOf(withinMatrix(dataset, terms), terms, basis);
  const isRegistered = terms.entries !== null;
  const applied = MEASURES.map((measure) => ({
    name: measure.name,
    results: guardedResults(measure, samples, { basis, isRegistered }),
  }));
  return samples.map(({ context, pairs, worst, missing, alphaShare }, i) => {
    const measured = Object.fromEntries(
      applied.flatMap(({ name, results }) => results[i] ? [[name, results[i].result]] : []),
    ) as unknown as MeasureResults;
    const comparison: Comparison = {
      config: context.candidate,
      baseline: context.baseline,
      tasks: context.tasks,
      confidence: context.confidence,
      look: context.look,
      ...measured,
      time: estimateRatio(pairs, (run) => run.wall_s, ALPHA * alphaShare),
      new_task: estimateNewTask(pairs, basis),
      capped: {
        candidate: countCapped(pairs, "candidate"),
        baseline: countCapped(pairs, "baseline"),
      },
      missing: {
        candidate: count(missing, ({ arm }) => arm === context.candidate),
        baseline: count(missing, ({ arm }) => arm === context.baseline),
      },
      withheld: applied.filter(({ results }) => results[i]?.isWithheld).map(({ name }) => name),
    };
    const costPairs = measuredPairs(pairs, (run) => run[basis]);
    return { comparison, context, pairs, worst, costPairs, passRates: passRatesOf(pairs) };
  });
}
