import { z } from "zod";
import { METER_CHECKS, tokensSchema } from "./ledger.ts";
import { format } from "./meta.ts";

export const statusSchema = z.enum(["scored", "blocked", "invalid", "interrupted"]);

/** Why a run failed. It gets the first that applies. */
export const FAILURES = [
  "no_change",
  "cap",
  "broken_guard",
  "red_checks",
  "never_asked",
  "missed_told",
  "other",
] as const;
export type Failure = typeof FAILURES[number];

/** driver.json, written once the turns have ended. Evidence. */
export const driverSchema = z.looseObject({
  format,
  /** `scored` here means fit to be scored. */
  status: statusSchema,
  end_reason: z.string(),
  cause: z.string().nullable(),
  /** Of `max_turns`, `max_steps`, `timeout`, `run_budget`, `output_limit`. */
  caps: z.array(z.string()),
  skipped_stages: z.array(z.string()),
  /** Things a reader should know that do not void the run, such as a fetch of the task's origin. */
  flags: z.array(z.string()),
  /** What a sealed worker asked for in vain. */
  refused_hosts: z.array(z.string()).optional(),
  wall_s: z.number(),
  /** The image of the container as the worker left it, if its task is judged by that. */
  state_image: z.string().optional(),
});

/** timing.json, for forecasts. */
export const timingSchema = z.looseObject({ format, setup_s: z.number(), scoring_s: z.number() });

/** Where a verifier ran: an engine and its image, or "sandbox" and null. */
const verifierSchema = z.looseObject({
  runner: z.string(),
  image: z.string().nullable(),
});

const hiddenSchema = z.looseObject({
  passed: z.number(),
  total: z.number(),
  requirements: z.record(z.string(), z.boolean()),
  titles: z.record(z.string(), z.string()),
  /** Tests that passed before the change, and no longer do. */
  broken_guards: z.array(z.string()),
  verifier: verifierSchema.optional(),
});

const checks = {
  passed: z.boolean().nullable(),
  hidden: hiddenSchema.nullable(),
  suite: z.looseObject({ passed: z.number(), total: z.number(), green: z.boolean() }).nullable(),
  typecheck: z.boolean().nullable(),
};

export const workflowSchema = z.looseObject({
  /** For each pack, whether any of its skills or commands was used. */
  packs_fired: z.record(z.string(), z.boolean()),
  /** Flow stage to pack to the skills that fired there. */
  skills_by_stage: z.record(z.string(), z.record(z.string(), z.array(z.string()))),
  unresolved_skills: z.array(z.string()),
  /** Source files edited in a stage that is not meant for code. */
  early_coding: z.array(
    z.object({ turn: z.number(), stage: z.string(), files: z.array(z.string()) }),
  ),
  skipped_stages: z.array(z.string()),
  denials: z.number(),
});

export const poSummarySchema = z.looseObject({
  /** The facts that the PO says it gave away, and the requirements that each reveals. */
  facts: z.array(
    z.object({
      id: z.string(),
      asked: z.boolean(),
      turn: z.number(),
      requirements: z.array(z.string()),
    }),
  ),
  fallbacks: z.number(),
});

export const conformanceSchema = z.looseObject({
  rule: z.string(),
  result: z.enum(["held", "broken", "not_observable"]),
  detail: z.string(),
});

export const milestoneScoreSchema = z.looseObject({
  milestone: z.int(),
  ...checks,
  usd: z.number().nullable(),
  usd_list: z.number().nullable(),
  turns: z.number(),
  wall_s: z.number(),
});

/** score.json. What was not or could not be measured is null. */
export const scoreSchema = z.looseObject({
  format,
  task: z.string(),
  config: z.string(),
  arm: z.string(),
  rep: z.int(),
  rehearsal: z.boolean(),
  status: statusSchema,
  /** Why the run is not scored. */
  cause: z.string().nullable(),
  ...checks,
  /** Null unless it failed. */
  failure: z.enum(FAILURES).nullable().optional(),
  /** Those that its task had when it was scored. */
  labels: z.array(z.string()).optional(),
  /** What a report calls its config and its task, likewise. */
  config_title: z.string().optional(),
  task_title: z.string().optional(),
  oracle_hash: z.string().nullable(),
  usd: z.number().nullable(),
  usd_is_lower_bound: z.boolean(),
  usd_list: z.number().nullable(),
  usd_po: z.number().nullable(),
  usd_po_is_lower_bound: z.boolean().optional(),
  meter: z.enum(METER_CHECKS).optional(),
  tokens: tokensSchema,
  wall_s: z.number(),
  turns: z.number(),
  end_reason: z.string(),
  caps: z.array(z.string()),
  isolation: z.enum(["sandbox", "policy"]),
  flags: z.array(z.string()),
  refused_hosts: z.array(z.string()).optional(),
  workflow: workflowSchema,
  po: poSummarySchema,
  /** Empty unless the task has milestones. */
  milestones: z.array(milestoneScoreSchema),
  /** Each metric has the schema of its own keys here. */
  trust: z.record(z.string(), z.unknown()).nullable(),
  conformance: z.array(conformanceSchema),
});

export type Status = z.infer<typeof statusSchema>;
export type VerifierRecord = z.infer<typeof verifierSchema>;
export type DriverRecord = z.infer<typeof driverSchema>;
export type Score = z.infer<typeof scoreSchema>;
export type MilestoneScore = z.infer<typeof milestoneScoreSchema>;
export type Conformance = z.infer<typeof conformanceSchema>;

/** A kill may have caught the PO at work, which leaves no record. */
export function isPoLowerBound(score: Score): boolean {
  return score.usd_po_is_lower_bound === true || score.end_reason === "crashed";
}
