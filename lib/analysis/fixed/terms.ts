import { DEFAULT_SAVING } from "../../store/decisions.ts";
import { type Registration, type Rule, RULES } from "../../store/registration.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { UsageError } from "../../system/errors.ts";
import { matchName, unknownName } from "../../system/suggest.ts";
import { cellKey, type Entry } from "../dataset/dataset.ts";

export const DEFAULT_BASELINE = "bare";
/** The SuperClaude rule's least number of tasks, and of reps in each cell. */
export const SUPERCLAUDE_MINIMUM = 20;

/** How runs become a verdict: the part that a registration fixes beforehand. */
export interface FixedTerms {
  baseline: string;
  rule: Rule;
  /** The fall in pass rate that is still `no-worse`, such as 0.1. Null rules that verdict out. */
  margin: number | null;
  /** The highest cost ratio at which a better candidate survives. */
  costCeiling: number | null;
  /** The smallest saving worth having, such as 0.2. */
  saving: number;
  minTasks: number;
  minReps: number;
  /** The reps at which the comparison is tested; none for a single test. */
  looks: number[];
  /** The runs that count; null for all there are. */
  entries: Entry[] | null;
}

export function unregisteredTerms(
  baseline: string,
  rule: Rule = "default",
  saving = DEFAULT_SAVING,
): FixedTerms {
  const minimum = rule === "superclaude" ? SUPERCLAUDE_MINIMUM : 1;
  return {
    baseline,
    rule,
    minTasks: minimum,
    minReps: minimum,
    margin: null,
    costCeiling: null,
    saving,
    looks: [],
    entries: null,
  };
}

export function ruleNamed(name: string | undefined): Rule | undefined {
  if (name === undefined) return undefined;
  const rule = matchName(name, RULES);
  if (rule === undefined) throw new UsageError(`--rule: ${unknownName("rule", name, RULES)}`);
  return rule as Rule;
}

/** `bare`, or its only arm, such as `bare@codex` when every run had that override. */
export function findBaseline(arms: readonly string[], name = DEFAULT_BASELINE): string | undefined {
  const overridden = arms.filter((arm) => arm.toLowerCase().startsWith(`${name.toLowerCase()}@`));
  return matchName(name, arms) ?? (overridden.length === 1 ? overridden[0] : undefined);
}

/** A lone arm needs no baseline, since nothing is compared. */
export function chooseBaseline(arms: readonly string[], asked: string | undefined): string {
  const baseline = findBaseline(arms, asked);
  if (baseline !== undefined) return baseline;
  if (asked === undefined && arms.length < 2) return DEFAULT_BASELINE;
  const problem = unknownName("baseline", asked ?? DEFAULT_BASELINE, arms);
  throw new UsageError(`${problem}. Name the one to compare against with --baseline.`);
}

export function matrixOf(entries: readonly Entry[]): Registration["matrix"] {
  return [...groupBy(entries, cellKey).values()].map((cell) => ({
    config: cell[0].arm,
    task: cell[0].task,
    reps: distinct(cell.map(({ rep }) => rep)).sort((a, b) => a - b),
  }));
}

export function termsAsRegistered(registration: Registration): FixedTerms & { entries: Entry[] } {
  const { baseline, rule, margin, costCeiling, saving, minTasks, minReps, looks, matrix } =
    registration;
  const entries = matrix.flatMap(({ config, task, reps }) =>
    reps.map((rep) => ({ arm: config, task, rep }))
  );
  return { baseline, rule, margin, costCeiling, saving, minTasks, minReps, looks, entries };
}
