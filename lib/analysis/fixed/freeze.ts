import { least, most } from "../../stats/summary.ts";
import { DEFAULT_SAVING } from "../../store/decisions.ts";
import { FORMAT } from "../../store/meta.ts";
import type { Registration } from "../../store/registration.ts";
import { UsageError } from "../../system/errors.ts";
import { plural } from "../../system/wording.ts";
import type { Entry } from "../dataset/dataset.ts";
import { bestCases } from "../forecast/best_case.ts";
import type { FrozenInputs } from "../frozen_inputs.ts";
import { type FixedTerms, matrixOf, SUPERCLAUDE_MINIMUM } from "./terms.ts";

/** What the user chose. `freeze` fills in the rest of the design. */
export type TermChoices = Pick<FixedTerms, "baseline" | "rule" | "looks"> & Partial<FixedTerms>;

/** By default a minimum is what the matrix gives every candidate, so that a lost run is noticed. */
function minimums(
  entries: readonly Entry[],
  choices: TermChoices,
): Pick<FixedTerms, "minTasks" | "minReps"> {
  const sizes = bestCases(entries, choices).map((best) => best.sizes);
  const tasks = least(sizes.map((shared) => shared.length));
  const reps = least(sizes.flat().flatMap(({ candidate, baseline }) => [candidate, baseline]));
  const isStrict = choices.rule === "superclaude";
  const minTasks = choices.minTasks ?? (isStrict ? SUPERCLAUDE_MINIMUM : most([1, tasks]));
  const minReps = choices.minReps ?? (isStrict ? SUPERCLAUDE_MINIMUM : reps);
  if (sizes.length === 0 || (tasks >= minTasks && reps >= minReps)) return { minTasks, minReps };
  if (tasks === 0) {
    throw new UsageError(
      `Cannot register: a config shares no task with ${choices.baseline}. Add such runs.`,
    );
  }
  const needed = `${plural(minTasks, "task")} and ${plural(minReps, "rep")}`;
  throw new UsageError(
    `Cannot register: the rule needs ${needed}, ` +
      `but the matrix gives a candidate only ${tasks} and ${reps}. ` +
      "Enlarge it, or lower them with --min-tasks and --min-reps.",
  );
}

export function freeze(
  entries: readonly Entry[],
  choices: TermChoices,
  frozen: FrozenInputs,
): Registration {
  const { baseline, rule, margin = null, costCeiling = null, looks } = choices;
  if (rule !== "default" && (margin !== null || costCeiling !== null)) {
    throw new UsageError(
      `Cannot register: the ${rule} rule has no margin or cost ceiling. Leave them out.`,
    );
  }
  return {
    format: FORMAT,
    registeredAt: new Date().toISOString(),
    baseline,
    rule,
    margin,
    costCeiling,
    saving: choices.saving ?? DEFAULT_SAVING,
    ...minimums(entries, choices),
    looks,
    matrix: matrixOf(entries),
    ...frozen,
  };
}
