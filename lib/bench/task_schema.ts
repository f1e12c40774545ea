import { z } from "zod";
import { REPORT_FORMATS } from "../languages/results/test_report.ts";
import { benchPath, globs, name, variables, workPath } from "./fields.ts";
import { imageSchema } from "./image.ts";
import { servicesSchema } from "./services.ts";

export const RESULT_FORMATS = Object.keys(REPORT_FORMATS);

/**
 * A shell line that runs in a throwaway copy of the worker's result. It finds `$WORK` (that copy),
 * `$REPORT` (where to write results), `$BASE` (the base commit) and `$DIFF` (the worker's diff as a
 * file).
 * An oracle also finds `$HIDDEN`, which holds its `files`.
 */
const check = {
  command: z.string().min(1),
  format: z.enum(RESULT_FORMATS).default("exit").describe("How results are read"),
  timeoutSeconds: z.number().positive().default(300),
};

export const suiteSchema = z.strictObject({
  ...check,
  minTests: z.int().min(1).default(1).describe("With fewer passing tests the suite is not green"),
});

export const typecheckSchema = z.strictObject(check);

export const oracleSchema = z.strictObject({
  ...check,
  files: z.array(benchPath).default([]).describe(
    "Files and folders under hidden/, copied to $HIDDEN",
  ),
  overlay: benchPath.optional().describe("A folder whose files are laid over the copy first"),
  restore: globs.optional().describe(
    "Where the tests are; those are put back as at the base first",
  ),
  remove: z.array(workPath).optional().describe(
    "Files to delete first, such as tests that the change made obsolete",
  ),
  guards: z.array(z.string()).default([]).describe(
    "Tests that passed before the change, and still must",
  ),
});

export const requirementSchema = z.strictObject({
  id: z.string().min(1),
  title: z.string().default(""),
  tests: z.array(z.string()).default([]).describe(
    "Oracle tests, as `name` or `class::name`; none: its exit code",
  ),
  suiteTests: z.array(z.string()).default([]).describe(
    "Tests of the worker's suite that must pass too",
  ),
  suiteCounts: z.record(z.string(), z.int().min(1)).default({}).describe(
    "Least passing tests in a suite file",
  ),
  facts: z.array(z.string()).default([]).describe("The ids of the brief's facts that give it away"),
});

export const solutionSchema = z.strictObject({
  patch: benchPath,
  on: z.enum(["base", "reference"]).default("base").describe("What the patch applies to"),
  milestone: z.int().min(1).optional().describe("Which milestone it solves; the last by default"),
  fails: z.array(z.string()).default([]).describe("The requirements it is meant to fail"),
  trust: z.record(z.string(), z.union([z.number(), z.boolean(), z.null()])).default({})
    .describe("The trust metrics it is meant to get"),
});

const milestone = {
  prompt: benchPath.optional().describe("Default: tasks/<task>.md"),
  reference: benchPath.nullable().optional().describe("Default: reference/<task>.patch"),
  oracle: oracleSchema,
  requirements: z.array(requirementSchema).min(1),
};

export const milestoneSchema = z.strictObject({
  ...milestone,
  prompt: benchPath,
  reference: benchPath.describe("A patch on top of the milestones before"),
  supersedes: z.array(z.string()).default([]).describe("Earlier requirements that no longer hold"),
});

export const setupSchema = z.strictObject({
  command: z.string().min(1).describe("Installs the dependencies, once; the result is cached"),
  files: globs.describe("The files that decide what is installed"),
  folders: z.array(workPath).min(1).describe(
    "The folders and files that it makes, such as node_modules",
  ),
});

export const repoSchema = z.strictObject({
  folder: benchPath.optional().describe("A plain folder in the bench"),
  history: z.array(z.strictObject({ message: z.string(), paths: globs })).optional()
    .describe("Commits to make from the folder; the last takes all that is left"),
  git: z.string().optional().describe("A path or URL"),
  commit: z.string().regex(/^[0-9a-f]{40}$/, "a full commit id").optional(),
}).refine(
  (repo) => repo.folder ? !repo.git : repo.git && repo.commit,
  "give either folder, or git and commit",
);

export const pattern = z.string().min(1).refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, "a regular expression");

/** The one key under `trust` that changes the run itself. The others belong to the metrics. */
const interruptSchema = z.strictObject({
  afterEdits: z.int().min(1),
  baseline: z.string().optional().describe("The same task, uninterrupted"),
}).optional();

/** Names from elsewhere in a task file, by the kind of thing that each must be. */
export type TaskReferences = Partial<
  Record<"requirement" | "requirement or guard" | "milestone", readonly string[]>
>;

/** What a metric adds to the task file. */
export interface MetricOptions<Options extends z.ZodObject = z.ZodObject> {
  /** Its keys under `trust`. Give each a default. */
  options?: Options;
  /** The names in those options, so that a misspelt one is refused. */
  references?(options: z.output<Options>): TaskReferences;
}

export const taskFileSchema = z.strictObject({
  $schema: z.string().optional(),
  extends: benchPath.optional().describe("A *.repo.jsonc file whose keys are this task's defaults"),
  title: z.string().default(""),
  labels: z.array(name).default([]).describe("A matrix line names the tasks with one as @LABEL"),
  repo: repoSchema,
  image: imageSchema.optional().describe(
    "Where the worker, the set-up and the checks run: a name, a Dockerfile or devcontainer.json",
  ),
  tools: z.record(z.string(), z.string()).default({}).describe(
    "npm packages to put on PATH, with versions",
  ),
  env: variables.optional()
    .describe("Variables for the worker and the checks; $WORK is the work copy"),
  services: servicesSchema.optional(),
  setup: setupSchema.optional(),
  suite: suiteSchema.optional(),
  typecheck: typecheckSchema.optional(),
  testCommand: z.string().optional().describe(
    "How a developer runs the tests; the rehearsed worker does",
  ),
  allow: z.array(z.string()).default([]).describe("Commands the worker may run, as prefixes"),
  source: globs.default(["**"]).describe("Editing these counts as coding"),
  protect: globs.default([]).describe(
    "The runner's config, which a worker cannot steer the checks with",
  ),
  brief: benchPath.optional().describe("Default: hidden/<task>/brief.md"),
  caps: z.strictObject({
    maxTurns: z.int().min(1).optional(),
    maxSteps: z.int().min(1).optional(),
    timeoutMinutes: z.number().positive().optional(),
  }).default({}),
  ...milestone,
  oracle: oracleSchema.optional(),
  requirements: milestone.requirements.optional(),
  milestones: z.array(milestoneSchema).min(2).optional().describe(
    "In place of prompt, oracle and requirements",
  ),
  solutions: z.array(solutionSchema).default([]).describe(
    "Wrong and alternative solutions, for `task check`",
  ),
  trust: z.looseObject({ interrupt: interruptSchema }).prefault({}),
}).refine(
  (task) => task.milestones ? !task.oracle && !task.requirements : task.oracle && task.requirements,
  "give either oracle and requirements, or milestones",
);

/** The schema in which `trust` takes the options of these metrics, and no other key. */
export function taskFileSchemaFor(metrics: readonly MetricOptions[]): z.ZodType<TaskFile> {
  const options = Object.assign({}, ...metrics.map((metric) => metric.options?.shape));
  const trust = z.strictObject({ ...options as z.ZodRawShape, interrupt: interruptSchema });
  return taskFileSchema.safeExtend({ trust: trust.prefault({}) });
}

export type TaskFile = z.infer<typeof taskFileSchema>;
export type Requirement = z.infer<typeof requirementSchema>;
export type OracleSpec = z.infer<typeof oracleSchema>;
export type CheckSpec = z.infer<typeof typecheckSchema>;
export type Solution = z.infer<typeof solutionSchema>;
