import { FORMAT } from "../../runs/meta.ts";
import { UsageError } from "../../system/errors.ts";
import { least, most } from "../collections.ts";
import type { Entry } from "../dataset/dataset.ts";
import { type Design, SUPERCLAUDE_MINIMUM } from "./design.ts";
import type { FrozenTerms } from "./frozen_terms.ts";
import { reachOf } from "../forecast/reach.ts";
import { matrixOf, type Registration } from "./registration.ts";
import { plural } from "../wording.ts";

export type Terms = Pick<Design, "baseline" | "rule" | "looks"> & Partial<Design>;

/** By default the minimums are what the matrix gives every candidate, so that a lost run is not overlooked. */
function minimums(entries: readonly Entry[], terms: Terms): Pick<Design, "minTasks" | "minReps"> {
  const sizes = reachOf(entries, terms).map((reach) => reach.sizes);
  const tasks = least(sizes.map((shared) => shared.length));
  const reps = least(sizes.flat().flatMap(({ candidate, baseline }) => [candidate, baseline]));
  const isStrict = terms.rule === "superclaude";
  const minTasks = terms.minTasks ?? (isStrict ? SUPERCLAUDE_MINIMUM : most([1, tasks]));
  const minReps = terms.minReps ?? (isStrict ? SUPERCLAUDE_MINIMUM : reps);
  if (sizes.length === 0 || (tasks >= minTasks && reps >= minReps)) return { minTasks, minReps };
  if (tasks === 0) {
    throw new UsageError(
      `Cannot register: a config shares no task with ${terms.baseline}. Add such runs.`,
    );
  }
  throw new UsageError(
    `Cannot register: the rule needs ${plural(minTasks, "task")} and ${
      plural(minReps, "rep")
    }, but the matrix gives a ` +
      `candidate only ${tasks} and ${reps}. Enlarge it, or lower them with --min-tasks and --min-reps.`,
  );
}

export function freeze(entries: readonly Entry[], terms: Terms, frozen: FrozenTerms): Registration {
  const { baseline, rule, margin = null, costCeiling = null, looks } = terms;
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
    ...minimums(entries, terms),
    looks,
    matrix: matrixOf(entries),
    ...frozen,
  };
}
