import { z } from "zod";
import { format } from "../../store/meta.ts";
import { hashValue } from "../../system/hash.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { cellKey, type Entry } from "../dataset/dataset.ts";
import { DEFAULT_SAVING } from "../measures/bill.ts";
import { type Design, RULES } from "./design.ts";

const hashes = z.record(z.string(), z.string());
const rep = z.int().min(1);

const fieldsSchema = z.strictObject({
  format,
  registeredAt: z.iso.datetime({ offset: true }),
  baseline: z.string(),
  rule: z.enum(RULES),
  margin: z.number().gt(0).lt(1).nullable().default(null),
  costCeiling: z.number().positive().nullable().default(null),
  /** It has no default, which would change the seal of a file that lacks it. */
  saving: z.number().gt(0).lt(1).optional(),
  minTasks: rep,
  minReps: rep,
  looks: z.array(rep).default([]),
  matrix: z.array(
    z.strictObject({ config: z.string(), task: z.string(), reps: z.array(rep).min(1) }),
  ).min(1),
  /** Task, then `prompt`, `oracle` and so on, as the report's conditions name them. */
  tasks: z.record(z.string(), hashes).default({}),
  packs: hashes.default({}),
  /**
   * Arm, then its agent, model, effort, shell and the hash of its flow.
   * It has no default, which would change the seal of a file that lacks it.
   */
  configs: z.record(z.string(), hashes).optional(),
  /** A hash of all the above. It shows an edit; it does not prevent one. */
  seal: z.string().optional(),
});

export type Registration = z.infer<typeof fieldsSchema>;

export function looksProblem(
  { looks, matrix, rule }: Pick<Registration, "looks" | "matrix" | "rule">,
): string | null {
  if (looks.length === 0) return null;
  if (rule !== "default") {
    return `the ${rule} rule has no correction for looks. Drop the looks, or the rule`;
  }
  if (looks.some((reps, i) => i > 0 && reps <= looks[i - 1])) {
    return "looks must rise, as in 5, 10, 15, 20";
  }
  const last = looks[looks.length - 1];
  const odd = matrix.find(({ reps }) =>
    distinct(reps).length !== last || reps.some((rep) => rep > last)
  );
  if (odd === undefined) return null;
  return `the last look is at ${last} reps, ` +
    `so ${odd.config} on ${odd.task} must have exactly reps 1-${last}`;
}

/** Why a registration could not be applied, or null if it can. */
export function registrationProblem(
  registration: Registration,
): { key: "baseline" | "looks"; message: string } | null {
  const arms = distinct(registration.matrix.map(({ config }) => config));
  if (!arms.includes(registration.baseline) || arms.length < 2) {
    return {
      key: "baseline",
      message: `the matrix must hold the baseline, ${registration.baseline}, and another config`,
    };
  }
  const message = looksProblem(registration);
  return message === null ? null : { key: "looks", message };
}

export const registrationSchema = fieldsSchema.superRefine((registration, context) => {
  const problem = registrationProblem(registration);
  if (problem) {
    context.addIssue({
      code: "custom",
      path: [problem.key],
      input: registration[problem.key],
      message: problem.message,
    });
  }
});

export function sealOf(registration: Registration): string {
  return hashValue({ ...registration, seal: undefined });
}

export function matrixOf(entries: readonly Entry[]): Registration["matrix"] {
  return [...groupBy(entries, cellKey).values()].map((cell) => ({
    config: cell[0].arm,
    task: cell[0].task,
    reps: distinct(cell.map(({ rep }) => rep)).sort((a, b) => a - b),
  }));
}

export function registeredDesign(registration: Registration): Design & { entries: Entry[] } {
  const { baseline, rule, margin, costCeiling, minTasks, minReps, looks, matrix } = registration;
  const entries = matrix.flatMap(({ config, task, reps }) =>
    reps.map((rep) => ({ arm: config, task, rep }))
  );
  const saving = registration.saving ?? DEFAULT_SAVING;
  return { baseline, rule, margin, costCeiling, saving, minTasks, minReps, looks, entries };
}
