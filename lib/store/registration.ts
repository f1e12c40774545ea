import { z } from "zod";
import { readJsonc } from "../bench/jsonc_file.ts";
import { distinct } from "../system/collections.ts";
import { UsageError } from "../system/errors.ts";
import { exists, writeAtomic } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { format } from "./meta.ts";
import { migrateRegistration } from "./migrate.ts";
import { outPath } from "./out_folder.ts";

export const RULES = ["default", "superclaude"] as const;

export type Rule = typeof RULES[number];

const hashes = z.record(z.string(), z.string());

const rep = z.int().min(1);

const fieldsSchema = z.strictObject({
  format,
  registeredAt: z.iso.datetime({ offset: true }),
  baseline: z.string(),
  rule: z.enum(RULES),
  margin: z.number().gt(0).lt(1).nullable().default(null),
  costCeiling: z.number().positive().nullable().default(null),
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

type AsWritten = z.infer<typeof fieldsSchema>;

export type Registration = AsWritten & { saving: number };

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
  registration: AsWritten,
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

export function sealOf(registration: AsWritten): string {
  return hashValue({ ...registration, seal: undefined });
}

const HEADER = "// Commit this before the first run: its history is the proof that it came first.";

const COMMENTS: Partial<Record<keyof Registration, string>> = {
  rule: "default: better within the cost ceiling, or no-worse and cheaper. " +
    "superclaude: disjoint intervals.",
  margin: "The fall in pass rate that still counts as no-worse; 0.1 is ten points.",
  costCeiling: "The highest cost ratio at which a better candidate survives.",
  saving: "The smallest saving worth having. A cheaper candidate's bill must show half of it.",
  minTasks: "With fewer tasks, or fewer scored reps in a cell, no candidate survives.",
  looks: "The reps at which a decided comparison stops early.",
  matrix: "Only these runs count toward the verdict.",
  tasks: "Runs with other tasks, packs or configs than these void the gate.",
  seal: "A hash of the terms above. After an edit, analyze reports that it no longer fits.",
};

/** The registration in the `--out` folder, if any. It holds for that folder's rehearsals too. */
export function loadRegistration(folder: string): Registration | null {
  const path = outPath(folder, "registration");
  return exists(path) ? migrateRegistration(readJsonc(path, registrationSchema), sealOf) : null;
}

function valueText(key: string, value: unknown): string {
  if (key === "matrix") {
    const cells = (value as unknown[]).map((cell) => `    ${JSON.stringify(cell)}`);
    return `[\n${cells.join(",\n")}\n  ]`;
  }
  return Array.isArray(value)
    ? JSON.stringify(value)
    : JSON.stringify(value, null, 2).replaceAll("\n", "\n  ");
}

/** Writes it once, and returns its path. */
export function saveRegistration(folder: string, registration: Registration): string {
  const path = outPath(folder, "registration");
  if (exists(path)) {
    throw new UsageError(
      `${path} exists, and a registration is written once. ` +
        "Delete it to start over, or use another --out.",
    );
  }
  const problem = registrationProblem(registration);
  if (problem) throw new UsageError(`Cannot register: ${problem.message}.`);
  const sealed = { ...registration, seal: sealOf(registration) };
  const fields = Object.entries(sealed).map(([key, value]) => {
    const comment = COMMENTS[key as keyof Registration];
    const field = `  "${key}": ${valueText(key, value)}`;
    return comment ? `  // ${comment}\n${field}` : field;
  });
  writeAtomic(path, `${HEADER}\n{\n${fields.join(",\n")}\n}\n`);
  return path;
}
