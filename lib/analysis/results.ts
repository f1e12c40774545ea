import { known, most, sum, sumIfKnown } from "../stats/summary.ts";
import type { MeterCheck } from "../store/ledger.ts";
import { FORMAT } from "../store/meta.ts";
import type { Registration, Rule } from "../store/registration.ts";
import { byName, distinct, groupBy } from "../system/collections.ts";
import { UsageError } from "../system/errors.ts";
import { plural } from "../system/wording.ts";
import { type Breakdown, breakdownOf } from "./comparison/breakdown.ts";
import type { Compared, Comparison, Deviation, Survival } from "./comparison/comparison.ts";
import { type Headline, headlineOf } from "./comparison/headline.ts";
import { type Sentences, sentencesOf } from "./comparison/sentences.ts";
import {
  armsOf,
  cellKey,
  type CostBasis,
  costBasis,
  type Dataset,
  type Excluded,
  type Run,
} from "./dataset/dataset.ts";
import { compare, type FixedCompared } from "./fixed/compare.ts";
import { deviationsFrom } from "./fixed/deviations.ts";
import { survival } from "./fixed/gate.ts";
import {
  chooseBaseline,
  type Design,
  registeredDesign,
  unregisteredDesign,
} from "./fixed/terms.ts";
import { runsNeededNotes } from "./forecast/runs_needed.ts";
import { beforeDecisions, decisionDeviations, unreadWarnings } from "./sequential/audit.ts";
import { decisionGate, decisionHeadline, decisionSentences } from "./sequential/conclude.ts";
import { type Decision, replayDecisions, type Replayed } from "./sequential/replay.ts";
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

/** A comparison with its wording and its outcome at the gate. */
export interface ComparisonResult extends Comparison, Breakdown {
  headline: Headline;
  sentences: Sentences;
  gate: Survival;
  /** Only if `decide` made it. */
  decision?: Decision;
}

/** results.json, and all that the other formats say. Its `config` keys hold arms. */
export interface Results {
  format: typeof FORMAT;
  rehearsal: boolean;
  tag: string | null;
  baseline: string;
  cost_basis: CostBasis;
  k: number;
  design: Omit<Design, "entries"> & { registeredAt: string | null };
  comparisons: ComparisonResult[];
  /** Of the comparisons that `decide` made. */
  decisions: Decision[];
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
}

const DEFAULT_K = 3;

function chooseDesign(dataset: Dataset, options: AnalysisOptions): Design {
  const { registration, baseline, rule } = options;
  const registeredArms = registration?.matrix.map((cell) => cell.config) ?? [];
  const decidedBaselines = (dataset.decided ?? []).map((terms) => terms.baseline);
  const arms = distinct([...armsOf(dataset), ...registeredArms, ...decidedBaselines]).sort(byName);
  const wanted = baseline ?? registration?.baseline ?? decidedBaselines[0];
  const chosenBaseline = chooseBaseline(arms, wanted);
  const chosenRule = rule ?? registration?.rule;
  if (registration?.baseline === chosenBaseline && registration.rule === chosenRule) {
    const registered = registeredDesign(registration);
    return { ...registered, saving: options.saving ?? registered.saving };
  }
  return unregisteredDesign(chosenBaseline, chosenRule, options.saving);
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

const VOIDED: Survival = {
  survives: false,
  reason: "this is not the registered experiment: see the deviations",
};

/** The fixed tests, for each candidate that `decide` has not compared with the same arm. */
function compareFixed(dataset: Dataset, design: Design, basis: CostBasis): FixedCompared[] {
  const isDecided = ({ candidate, baseline }: Compared["context"]): boolean =>
    (dataset.decided ?? []).some((terms) =>
      terms.baseline === baseline && terms.candidates.includes(candidate)
    );
  return compare(design.entries ? dataset : beforeDecisions(dataset), design, basis)
    .filter(({ context }) => !isDecided(context));
}

function concludeDecision(replayed: Replayed, basis: CostBasis): ComparisonResult {
  const isVoided = decisionDeviations(replayed).length > 0;
  return {
    ...replayed.comparison,
    ...breakdownOf(replayed, basis),
    decision: replayed.decision,
    headline: decisionHeadline(replayed, isVoided ? VOIDED.reason : null),
    sentences: decisionSentences(replayed),
    gate: isVoided ? VOIDED : decisionGate(replayed.decision),
  };
}

export function analyze(loaded: Dataset, options: AnalysisOptions = {}): Analysis {
  const design = chooseDesign(loaded, options);
  const { baseline } = design;
  const byArm = armOrder(baseline);
  const runs = loaded.runs.toSorted((a, b) =>
    byName(a.task, b.task) || byArm(a.arm, b.arm) || a.rep - b.rep
  );
  const dataset = { ...loaded, runs };
  const basis = costBasis(runs);
  const k = chooseK(runs, options.k);
  const cells = summarizeCells(runs, { basis, k });
  const conditions = conditionsOf(runs);

  const compared = compareFixed(dataset, design, basis)
    .sort((a, b) => byArm(a.context.candidate, b.context.candidate));
  const comparisons = compared.map(({ comparison }) => comparison);
  const deviations = options.registration
    ? deviationsFrom(options.registration, { dataset, design, comparisons })
    : [];
  const isVoided = deviations.some(({ voids }) => voids);
  const runsNeeded = runsNeededNotes(comparisons, dataset.rehearsal);
  const hasRule = design.entries !== null || design.rule !== "default";
  const fixed = compared.map((one, i): ComparisonResult => {
    const gate = isVoided ? VOIDED : survival(one, design);
    const objection = (hasRule || isVoided) && !gate.survives ? gate.reason : null;
    return {
      ...one.comparison,
      ...breakdownOf(one, basis),
      headline: headlineOf(one, objection),
      sentences: sentencesOf(one, runsNeeded[i]),
      gate,
    };
  });

  const replayed = replayDecisions(dataset, basis);
  const concluded = [...replayed.map((one) => concludeDecision(one, basis)), ...fixed];

  const { entries, ...rules } = design;
  const withCheck = (check: MeterCheck): number =>
    runs.filter(({ stored }) => stored?.score.meter === check).length;
  const results: Results = {
    format: FORMAT,
    rehearsal: dataset.rehearsal,
    tag: dataset.tag,
    baseline,
    cost_basis: basis,
    k,
    design: { ...rules, registeredAt: entries ? options.registration!.registeredAt : null },
    comparisons: concluded,
    decisions: replayed.map(({ decision }) => decision),
    gate_passed: concluded.length > 0 && concluded.every(({ gate }) => gate.survives),
    deviations: [...replayed.flatMap(decisionDeviations), ...deviations],
    warnings: [
      ...warningsOf({ dataset, basis, baseline, cells, compared, conditions }),
      ...unreadWarnings(dataset, [...replayed, ...compared]),
    ],
    configs: summarizeArms(cells, runs, basis).sort((a, b) => byArm(a.config, b.config)),
    cells,
    review: dataset.review ? summarizeReview(dataset.review, runs) : null,
    spend: {
      usd: sumIfKnown(runs.map((run) => run[basis])),
      usd_known: sum(known(runs.map((run) => run[basis]))),
      usd_is_lower_bound: runs.some((run) => run.usd_is_lower_bound),
      usd_po: sumIfKnown(runs.map((run) => run.usd_po)),
    },
    meter: {
      agrees: withCheck("agrees"),
      differs: withCheck("differs"),
      unmetered: withCheck("unmetered"),
    },
    excluded: dataset.excluded.map(({ given_up: _, ...run }) => run),
    conditions,
    reproduce: reproduction(dataset, design),
  };
  return { results, runs };
}
