import { FORMAT } from "../runs/meta.ts";
import { sumIfKnown } from "../stats/summary.ts";
import { UsageError } from "../system/errors.ts";
import {
  type Cell,
  type ConfigSummary,
  summarizeCells,
  summarizeConfigs,
} from "./summaries/cells.ts";
import { byName, distinct, groupBy, most } from "./collections.ts";
import { compare, type Comparison } from "./comparison/compare.ts";
import { type Condition, conditionsOf } from "./summaries/conditions.ts";
import {
  cellKey,
  configsOf,
  type CostBasis,
  costBasis,
  type Dataset,
  type Excluded,
  type Run,
} from "./dataset/dataset.ts";
import {
  chooseBaseline,
  type Design,
  type Rule,
  unregisteredDesign,
} from "./registration/design.ts";
import { type Deviation, deviationsFrom } from "./registration/deviations.ts";
import { type Survival, survival } from "./comparison/gate.ts";
import { pricesOfKnowing } from "./forecast/runs_needed.ts";
import { registeredDesign, type Registration } from "./registration/registration.ts";
import { reproduction } from "./summaries/reproduce.ts";
import { type Sentences, sentencesOf } from "./comparison/sentences.ts";
import { type Warning, warningsOf } from "./warnings.ts";
import { plural } from "./wording.ts";

export interface AnalysisOptions {
  baseline?: string;
  rule?: Rule;
  /** Of pass@k and pass^k. */
  k?: number;
  registration?: Registration | null;
}

export interface ComparisonResult extends Comparison {
  sentences: Sentences;
  gate: Survival;
}

/** results.json, and all that the other formats say. */
export interface Results {
  format: typeof FORMAT;
  rehearsal: boolean;
  tag: string | null;
  baseline: string;
  cost_basis: CostBasis;
  k: number;
  design: Omit<Design, "entries"> & { registeredAt: string | null };
  comparisons: ComparisonResult[];
  /** There is a candidate, and every one survives. */
  gate_passed: boolean;
  deviations: Deviation[];
  warnings: Warning[];
  configs: ConfigSummary[];
  cells: Cell[];
  /** Of the scored runs; that of the others is in `excluded`. */
  spend: { usd: number | null; usd_po: number | null };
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

function chooseDesign(dataset: Dataset, { registration, baseline, rule }: AnalysisOptions): Design {
  const configs = distinct([
    ...configsOf(dataset),
    ...registration?.matrix.map(({ config }) => config) ?? [],
  ]).sort(
    byName,
  );
  const chosen = chooseBaseline(configs, baseline ?? registration?.baseline);
  if (registration?.baseline === chosen && (rule ?? registration.rule) === registration.rule) {
    return registeredDesign(registration);
  }
  return unregisteredDesign(chosen, rule ?? registration?.rule);
}

function chooseK(runs: readonly Run[], asked: number | undefined): number {
  const cells = [...groupBy(runs, cellKey).values()];
  if (asked === undefined) {
    return Math.min(
      DEFAULT_K,
      most([1, ...cells.map((cell) => cell.length)]),
    );
  }
  const [smallest] = cells.sort((a, b) => a.length - b.length);
  if (smallest === undefined || asked <= smallest.length) return asked;
  throw new UsageError(
    `--k is ${asked}, but ${smallest[0].config} has ${plural(smallest.length, "scored run")} of ${
      smallest[0].task
    }. ` +
      `Give at most ${smallest.length}, or add reps.`,
  );
}

export function analyze(found: Dataset, options: AnalysisOptions = {}): Analysis {
  const design = chooseDesign(found, options);
  const { baseline } = design;
  const byConfig = (a: { config: string }, b: { config: string }): number =>
    Number(b.config === baseline) - Number(a.config === baseline) || byName(a.config, b.config);
  const runs = found.runs.toSorted((a, b) =>
    byName(a.task, b.task) || byConfig(a, b) || a.rep - b.rep
  );
  const dataset = { ...found, runs };
  const basis = costBasis(runs);
  const k = chooseK(runs, options.k);
  const cells = summarizeCells(runs, { basis, k });
  const compared = compare(dataset, design, basis).sort((a, b) =>
    byConfig(a.comparison, b.comparison)
  );
  const comparisons = compared.map(({ comparison }) => comparison);
  const conditions = conditionsOf(runs);
  const deviations = options.registration
    ? deviationsFrom(options.registration, { dataset, design, comparisons })
    : [];
  const prices = pricesOfKnowing(comparisons, dataset.rehearsal);
  const verdicts = comparisons.map((comparison, i): ComparisonResult => ({
    ...comparison,
    sentences: sentencesOf(compared[i], prices[i]),
    gate: deviations.some(({ voids }) => voids)
      ? { survives: false, reason: "this is not the registered experiment: see the deviations" }
      : survival(compared[i], design),
  }));
  const { entries: _entries, ...terms } = design;
  const results: Results = {
    format: FORMAT,
    rehearsal: dataset.rehearsal,
    tag: dataset.tag,
    baseline,
    cost_basis: basis,
    k,
    design: { ...terms, registeredAt: design.entries ? options.registration!.registeredAt : null },
    comparisons: verdicts,
    gate_passed: verdicts.length > 0 && verdicts.every(({ gate }) => gate.survives),
    deviations,
    warnings: warningsOf({ dataset, basis, baseline, cells, compared, conditions }),
    configs: summarizeConfigs(cells, runs, basis).sort(byConfig),
    cells,
    spend: {
      usd: sumIfKnown(runs.map((run) => run[basis])),
      usd_po: sumIfKnown(runs.map((run) => run.usd_po)),
    },
    excluded: dataset.excluded,
    conditions,
    reproduce: reproduction(dataset, design),
  };
  return { results, runs };
}
