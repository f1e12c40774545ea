import { z } from "zod";
import { REPORT_FORMATS } from "../languages/results/test_report.ts";
import { COMMIT_ID } from "../system/git/git.ts";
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
  command: z.string().min(1).describe("A shell line"),
  format: z.enum(RESULT_FORMATS).default("exit").describe(
    `How results are read: ${RESULT_FORMATS.join(", ")}`,
  ),
  timeoutSeconds: z.number().positive().default(300).describe("Its time limit"),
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
  overlay: benchPath.optional().describe(
    "A folder whose files are laid over the copy first, less an ending `.flowbench`",
  ),
  restore: globs.optional().describe(
    "Globs of the tests, which are put back as at the base first",
  ),
  remove: z.array(workPath).optional().describe(
    "Files to delete first, such as tests that the change made obsolete",
  ),
  guards: z.array(z.string()).default([]).describe(
    "Tests that passed before the change, and still must",
  ),
});

export const requirementSchema = z.strictObject({
  id: z.string().min(1).describe("Such as R1"),
  title: z.string().default("").describe("Shown in reports"),
  tests: z.array(z.string()).default([]).describe(
    "The oracle's tests that show it. With none, the oracle's exit code decides",
  ),
  suiteTests: z.array(z.string()).default([]).describe(
    "Tests of the worker's suite that must pass too",
  ),
  suiteCounts: z.record(z.string(), z.int().min(1)).default({}).describe(
    "Maps a file of the suite to the least number of passing tests in it",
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
  prompt: benchPath.optional().describe("Default: `tasks/NAME.md`"),
  reference: benchPath.nullable().optional().describe("Default: `reference/NAME.patch`"),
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
  commit: z.string().regex(COMMIT_ID, "a full commit id").optional(),
  lfs: z.boolean().optional().describe(
    "The work copy has the files in Git LFS, not their pointers",
  ),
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
}).optional().describe(
  "Kills the worker `afterEdits` edits. `baseline` is the same task with no kill",
);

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
  extends: benchPath.optional().describe(
    "A `*.repo.jsonc` file whose keys are this task's defaults",
  ),
  title: z.string().default("").describe("Shown by `task list` and in reports"),
  labels: z.array(name).default([]).describe("A matrix line names the tasks with one as @LABEL"),
  repo: repoSchema.describe(
    "`git`, `commit` and perhaps `lfs`; or `folder`, perhaps with a `history` of commits to make from it",
  ),
  image: imageSchema.optional().describe(
    "Where the worker, the set-up and the checks run: a name, a Dockerfile or devcontainer.json",
  ),
  tools: z.record(z.string(), z.string()).default({}).describe(
    "npm packages to put on PATH, with versions",
  ),
  env: variables.optional()
    .describe("Variables for the worker and the checks; $WORK is the work copy"),
  services: servicesSchema.optional(),
  setup: setupSchema.optional().describe(
    "A `command`, the `files` that decide what it installs, and the `folders` that it makes",
  ),
  suite: suiteSchema.optional().describe(
    "The check that runs the repo's tests. It needs `minTests` passing ones",
  ),
  typecheck: typecheckSchema.optional().describe("The check of types"),
  findGuards: z.strictObject({
    except: z.array(z.string()).default([]),
    flaky: z.boolean().optional(),
  }).optional().describe(
    "On first use, the suite's other tests become guards, `except` some. A `flaky` suite is no check",
  ),
  testCommand: z.string().optional().describe(
    "How a developer runs the tests; the rehearsed worker does",
  ),
  allow: z.array(z.string()).default([]).describe("More commands for a listed shell"),
  source: globs.default(["**"]).describe("Editing these counts as coding"),
  protect: globs.default([]).describe(
    "The runner's config, which a worker cannot steer the checks with",
  ),
  brief: benchPath.optional().describe("Default: `hidden/NAME/brief.md`"),
  caps: z.strictObject({
    maxTurns: z.int().min(1).optional(),
    maxSteps: z.int().min(1).optional(),
    timeoutMinutes: z.number().positive().optional(),
  }).default({}).describe("`maxTurns`, `maxSteps` and `timeoutMinutes`, in place of the settings"),
  ...milestone,
  oracle: oracleSchema.optional().describe("The check that runs the hidden tests"),
  requirements: milestone.requirements.optional().describe("What the change must make true"),
  milestones: z.array(milestoneSchema).min(2).optional().describe(
    "Several requests in a row, each with `prompt`, `reference`, `oracle`, `requirements` and `supersedes`",
  ),
  solutions: z.array(solutionSchema).default([]).describe(
    "Wrong and alternative solutions, for `task check`",
  ),
  trust: z.looseObject({ interrupt: interruptSchema }).prefault({}).describe(
    "Options of the metrics",
  ),
}).refine(
  (task) => task.milestones ? !task.oracle && !task.requirements : task.oracle && task.requirements,
  "give either oracle and requirements, or milestones",
).refine(
  (task) => !task.findGuards || task.suite && !task.milestones && task.reference !== null,
  "findGuards needs a suite and a reference, and does not go with milestones",
);

/** The schema in which `trust` takes the options of these metrics, and no other key. */
export function taskFileSchemaFor(metrics: readonly MetricOptions[]): z.ZodType<TaskFile> {
  const options = Object.assign({}, ...metrics.map((metric) => metric.options?.shape));
  const trust = z.strictObject({ ...options as z.ZodRawShape, interrupt: interruptSchema });
  return taskFileSchema.safeExtend({
    trust: trust.prefault({}).describe("Options of the metrics"),
  });
}

export type TaskFile = z.infer<typeof taskFileSchema>;
export type Requirement = z.infer<typeof requirementSchema>;
export type OracleSpec = z.infer<typeof oracleSchema>;
export type CheckSpec = z.infer<typeof typecheckSchema>;
export type Solution = z.infer<typeof solutionSchema>;
