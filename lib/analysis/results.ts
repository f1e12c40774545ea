import { known, most, sum, sumIfKnown } from "../stats/summary.ts";
import type { MeterCheck } from "../store/ledger.ts";
import { FORMAT } from "../store/meta.ts";
import type { Registration, Rule } from "../store/registration.ts";
import { byName, distinct, groupBy } from "../system/collections.ts";
import { UsageError } from "../system/errors.ts";
import { plural } from "../system/wording.ts";
import type { Deviation } from "./comparison/comparison.ts";
import { hasOneRateAnArm } from "./comparison/headline.ts";
import { AS_NAMED, type Titles } from "./comparison/titles.ts";
import {
  armsOf,
  cellKey,
  type CostBasis,
  costBasis,
  type Dataset,
  type Excluded,
  type Run,
} from "./dataset/dataset.ts";
import { type ComparisonResult, conclude } from "./design.ts";
import { fixedDesign } from "./fixed/design.ts";
import {
  chooseBaseline,
  type FixedTerms,
  termsAsRegistered,
  unregisteredTerms,
} from "./fixed/terms.ts";
import { decisionHistory, type HistoryEntry } from "./history.ts";
import { leftOutWarnings, unreadWarnings } from "./sequential/audit.ts";
import { sequentialDesigns } from "./sequential/design.ts";
import type { Decision } from "./sequential/replay.ts";
import { type ArmSummary, type Cell, summarizeArms, summarizeCells } from "./summaries/cells.ts";
import { type Condition, conditionsOf } from "./summaries/conditions.ts";
import { reproduction } from "./summaries/reproduce.ts";
import { type ReviewSummary, summarizeReview } from "./summaries/review.ts";
import { type Warning, warningsOf } from "./summaries/warnings.ts";

export interface AnalysisOptions {
  baseline?: string;
  rule?: Rule;
  saving?: number;
  /** Of pass@k and pass^k. */
  k?: number;
  registration?: Registration | null;
}

/** results.json, and all that the other formats say. Its `config` keys hold arms. */
export interface Results {
  format: typeof FORMAT;
  rehearsal: boolean;
  tag: string | null;
  baseline: string;
  cost_basis: CostBasis;
  k: number;
  design: Omit<FixedTerms, "entries"> & { registeredAt: string | null };
  comparisons: ComparisonResult[];
  /** Of the comparisons that `decide` made. */
  decisions: Decision[];
  /** Those, with the earlier and later ones of `--again` and `--since`, oldest first. */
  history: HistoryEntry[];
  /** There is a candidate, and every one survives. */
  gate_passed: boolean;
  deviations: Deviation[];
  warnings: Warning[];
  configs: ArmSummary[];
  cells: Cell[];
  /** Null unless `review` was run. */
  review: ReviewSummary | null;
  /** Of the scored runs; that of the others is in `excluded`. `usd` is null if any is unknown. */
  spend: {
    usd: number | null;
    usd_known: number;
    usd_is_lower_bound: boolean;
    usd_po: number | null;
  };
  /** How many scored runs have each check of their bill. Runs from before the meter have none. */
  meter: Record<MeterCheck, number>;
  excluded: Excluded[];
  conditions: Condition[];
  reproduce: string[];
}

/** The results, with the runs that a report lists: by task, the baseline first. */
export interface Analysis {
  results: Results;
  runs: Run[];
  /** The results that are put into words, with the arms and the tasks under these titles. */
  reworded(titles: Titles): Pick<Results, "comparisons" | "warnings">;
}

const DEFAULT_K = 3;

function chooseTerms(dataset: Dataset, options: AnalysisOptions): FixedTerms {
  const { registration, baseline, rule } = options;
  const registeredArms = registration?.matrix.map((cell) => cell.config) ?? [];
  const decidedBaselines = (dataset.decided ?? []).map((terms) => terms.baseline);
  const arms = distinct([...armsOf(dataset), ...registeredArms, ...decidedBaselines]).sort(byName);
  const wanted = baseline ?? registration?.baseline ?? decidedBaselines[0];
  const chosenBaseline = chooseBaseline(arms, wanted);
  const chosenRule = rule ?? registration?.rule;
  if (registration?.baseline === chosenBaseline && registration.rule === chosenRule) {
    const registered = termsAsRegistered(registration);
    return { ...registered, saving: options.saving ?? registered.saving };
  }
  return unregisteredTerms(chosenBaseline, chosenRule, options.saving);
}

function chooseK(runs: readonly Run[], asked: number | undefined): number {
  const cells = [...groupBy(runs, cellKey).values()];
  if (asked === undefined) {
    const largest = most([1, ...cells.map((cell) => cell.length)]);
    return Math.min(DEFAULT_K, largest);
  }
  const [smallest] = cells.sort((a, b) => a.length - b.length);
  if (smallest === undefined || asked <= smallest.length) return asked;
  const { arm, task } = smallest[0];
  throw new UsageError(
    `--k is ${asked}, but ${arm} has ${plural(smallest.length, "scored run")} of ${task}. ` +
      `Give at most ${smallest.length}, or add reps.`,
  );
}

/** Sorts arms with the baseline first, and the rest by name. */
function armOrder(baseline: string): (a: string, b: string) => number {
  return (a, b) => Number(b === baseline) - Number(a === baseline) || byName(a, b);
}

export function analyze(loaded: Dataset, options: AnalysisOptions = {}): Analysis {
  const terms = chooseTerms(loaded, options);
  const { baseline } = terms;
  const byArm = armOrder(baseline);
  const runs = loaded.runs.toSorted((a, b) =>
    byName(a.task, b.task) || byArm(a.arm, b.arm) || a.rep - b.rep
  );
  const dataset = { ...loaded, runs };
  const basis = costBasis(runs);
  const k = chooseK(runs, options.k);
  const cells = summarizeCells(runs, { basis, k });
  const conditions = conditionsOf(runs);

  const fixed = fixedDesign(dataset, terms, { basis, registration: options.registration });
  const designs = [...sequentialDesigns(dataset, basis), fixed];
  const judged = designs.flatMap(({ candidates }) => candidates);
  const evidence = { dataset, basis, baseline, cells, compared: fixed.candidates, conditions };
  const reworded: Analysis["reworded"] = (titles) => {
    const showsBaselineRate = titles === AS_NAMED ||
      hasOneRateAnArm(
        judged.map(({ comparison, passRates }) => ({ ...comparison, rates: passRates })),
      );
    return {
      comparisons: designs.flatMap((one) => conclude(one, { basis, titles, showsBaselineRate })),
      warnings: [
        ...leftOutWarnings(dataset, titles),
        ...warningsOf({ ...evidence, titles }),
        ...unreadWarnings(dataset, judged),
      ],
    };
  };
  const { comparisons, warnings } = reworded(AS_NAMED);

  const { entries, ...rules } = terms;
  // The stored runs that `--since` reads were paid for by another campaign.
  const paid = runs.filter(({ stored }) => stored === null || stored.meta.tag === dataset.tag);
  const withCheck = (check: MeterCheck): number =>
    paid.filter(({ stored }) => stored?.score.meter === check).length;
  const results: Results = {
    format: FORMAT,
    rehearsal: dataset.rehearsal,
    tag: dataset.tag,
    baseline,
    cost_basis: basis,
    k,
    design: { ...rules, registeredAt: entries ? options.registration!.registeredAt : null },
    comparisons,
    decisions: comparisons.flatMap(({ decision }) => decision ?? []),
    history: decisionHistory(dataset.series ?? [dataset]),
    gate_passed: comparisons.length > 0 && comparisons.every(({ gate }) => gate.survives),
    deviations: designs.flatMap(({ deviations }) => deviations),
    warnings,
    configs: summarizeArms(cells, runs, basis).sort((a, b) => byArm(a.config, b.config)),
    cells,
    review: dataset.review ? summarizeReview(dataset.review, runs) : null,
    spend: {
      usd: sumIfKnown(paid.map((run) => run[basis])),
      usd_known: sum(known(paid.map((run) => run[basis]))),
      usd_is_lower_bound: paid.some((run) => run.usd_is_lower_bound),
      usd_po: sumIfKnown(paid.map((run) => run.usd_po)),
    },
    meter: {
      agrees: withCheck("agrees"),
      differs: withCheck("differs"),
      unmetered: withCheck("unmetered"),
    },
    excluded: dataset.excluded.map(({ given_up: _, ...run }) => run),
    conditions,
    reproduce: reproduction(dataset, terms),
  };
  return { results, runs, reworded };
}
